// The call graph's exports, each read by a real reader: jq, an XML parser, Graphviz and Chromium.
#include "tests/gui/plant.h"

static char *ask_graph(const char *arguments, const char *filter)
{
    return g_strchomp(run_ok("thumbprint export --format graph-json -o graph.json %s && "
                             "jq -c '%s' graph.json",
                             arguments, filter));
}

START_TEST(json_has_the_columns_bullets_and_arrows)
{
    g_autofree char *bullets =
        ask_graph("plant.tprof", "[.nodes[] | select(.left_bullet + .right_bullet > 0) | "
                                 "[.name, .column, .left_bullet, .right_bullet]]");
    ck_assert_str_eq(bullets, "[[\"log_value\",2,0,1],[\"clamp\",5,1,0]]");
    g_autofree char *roots =
        ask_graph("plant.tprof", "[.nodes[] | select(.column == 0).name] | sort");
    ck_assert_str_eq(roots, "[\"<exception>\",\"Reset_Handler\"]");

    g_autofree char *arrows = ask_graph("plant.tprof", "[.arrows[] | [.caller, .callee]] | sort");
    assert_query("report plant.tprof",
                 "[.arcs[] | [.caller, .callee]] - [[\"clamp\", \"log_value\"]] | sort", arrows);
}
END_TEST

START_TEST(the_arcs_can_be_the_mcount_hooks)
{
    make_profile("pg", PLANT, "-fprofile -DMCOUNT", "");
    g_autofree char *callers = ask_graph("--arcs mcount pg.tprof",
                                         "[.arrows[] | select(.callee == \"copy\").caller] | sort");
    ck_assert_str_eq(callers, "[\"control\",\"sense\"]");
    assert_command("export --format svg --arcs mcount -o graph.svg plant.tprof", 125, "-pg");
}
END_TEST

START_TEST(svg_is_well_formed_and_keeps_names_as_text)
{
    g_free(run_ok("thumbprint export --format svg -o graph.svg plant.tprof"));
    g_autofree char *titles = run_ok("python3 -c 'import xml.etree.ElementTree as E\n"
                                     "for group in E.parse(\"graph.svg\").iterfind(\"{*}g\"):\n"
                                     "    print(group.get(\"class\"), group[0].text)'");
    assert_contains(titles, "box " MARKUP_NAME "\n");
    assert_contains(titles, "box " TEMPLATED_NAME "\n");
    assert_contains(titles, "bullet left Calls:\nlog_value\n");
    assert_contains(titles, "arrow 14 calls"); // fib's loop
}
END_TEST

START_TEST(graphviz_keeps_the_columns)
{
    g_free(run_ok("thumbprint export --format dot -o graph.dot plant.tprof"));
    g_auto(Ran) ran = run("%s -Tjson graph.dot | jq -c '[.objects[] | select(.pos)] | "
                          "group_by(.pos | split(\",\")[0] | tonumber) | map(length)'",
                          _i ? "dot" : "neato -n2");
    ck_assert_str_eq(ran.err, "");
    g_autofree char *columns = ask_graph("plant.tprof", ".nodes | group_by(.column) | map(length)");
    ck_assert_str_eq(g_strchomp(ran.out), columns);
}
END_TEST

START_TEST(the_page_works_in_chromium)
{
    g_autofree char *page =
        run_ok("thumbprint export --format html -o - plant.tprof | tee page.html");
    assert_contains(page, "default-src 'none'");
    g_free(run_ok("{ echo '<script>'; cat \"$SOURCE/tests/gui/page_driver.js\"; echo '</script>'; "
                  "} >>page.html"));
    g_autofree char *seen = open_page("page.html");
    assert_contains(strstr(seen, "<body"), "\nfirst: copy\n"
                                           "most called: fib\n"
                                           "reversed: fib\n"
                                           "row: log_value\n"
                                           "callers: clamp,main\n"
                                           "bullet: clamp\n"
                                           "jumped to: clamp\n"
                                           "found: is_even,is_odd\n"
                                           "spilling: 0\n"
                                           "images: 0\n"
                                           "markup: true\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("graph exports");
    TCase *tcase = test_case(suite, "exports");
    tcase_add_unchecked_fixture(tcase, make_plant_profile, NULL);
    tcase_add_test(tcase, json_has_the_columns_bullets_and_arrows);
    tcase_add_test(tcase, the_arcs_can_be_the_mcount_hooks);
    tcase_add_test(tcase, svg_is_well_formed_and_keeps_names_as_text);
    tcase_add_loop_test(tcase, graphviz_keeps_the_columns, 0, 2);
    tcase_add_test(tcase, the_page_works_in_chromium);
    return suite;
}
