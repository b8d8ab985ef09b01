# shellcheck shell=bash
# What the scripts share. Source it.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

# Usage: configure_with_tests BUILD_FOLDER
# A folder that was set up before the tests' libraries were installed has no tests in it.
configure_with_tests() {
    if [[ -f $1/build.ninja ]]; then
        meson configure -Dtests=enabled "$1"
    else
        meson setup -Dtests=enabled "$1" "$root"
    fi
    ninja -C "$1" --quiet build.ninja
}

# Usage: run_tool 'GROUP...' MODULE [ARGUMENT...]
# Installs those groups of packages, builds thumbprint, and becomes one of the Python tools.
run_tool() {
    # shellcheck disable=SC2086
    "$root/scripts/install-packages" build example $1 >&2
    configure_with_tests "$root/build" >&2
    "$root/scripts/build" >&2
    PYTHONPATH=$root exec python3 -m "${@:2}"
}

# Usage: run_checks FUNCTION...
# Runs each up to its first failing command, and ends with "N passed, N failed". A check counts as
# one test, unless it ends with such a line of its own. Call this outside any condition, since Bash
# ignores `set -e` inside one.
run_checks() {
    local passed=0 failed=0 check log
    log=$(mktemp)
    for check in "$@"; do
        local started=$SECONDS
        echo "==== $check"
        set +e
        (
            set -e
            "$check"
        ) 2>&1 | tee "$log"
        local status=$?
        set -e
        local its_passed=$((status == 0)) its_failed=0
        if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
            its_passed=${BASH_REMATCH[1]}
            its_failed=${BASH_REMATCH[2]}
        fi
        passed=$((passed + its_passed))
        failed=$((failed + (status != 0 && its_failed == 0 ? 1 : its_failed)))
        echo "==== $check: status $status after $((SECONDS - started)) s"
    done
    rm "$log"
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
