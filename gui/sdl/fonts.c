#include "gui/sdl/fonts.h"

#include "gui/sdl/error.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>

enum { MAX_PIXELS = 192 };

typedef struct {
    char *path; // or NULL
    int index;  // of the face in the file
} FontFile;

// One face at one size.
typedef struct {
    TTF_Font *font;
    GHashTable *glyphs; // gunichar -> Glyph
    int pixels;
    int middle; // from the baseline up to half the height of a capital
} Strike;

struct Fonts {
    float scale;
    FcConfig *config;
    FontFile files[FACE_COUNT];
    Strike strikes[FACE_COUNT][MAX_PIXELS + 1];
};

// The best font for a face, of those that have the character if any does.
static FontFile find_font(FcConfig *config, Face face, gunichar character)
{
    static const char *const FAMILIES[FACE_COUNT] = {
        [FACE_REGULAR] = "sans-serif",
        [FACE_BOLD] = "sans-serif:bold",
        [FACE_MONO] = "monospace",
    };
    g_autofree char *name =
        g_strdup_printf("%s:scalable=true:charset=%x", FAMILIES[face], character);
    FcPattern *pattern = FcNameParse((const FcChar8 *)name);
    FcConfigSubstitute(config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcResult result;
    FcPattern *match = FcFontMatch(config, pattern, &result);
    FcPatternDestroy(pattern);
    FontFile file = {0};
    if (!match)
        return file;
    FcChar8 *path;
    if (FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch)
        file.path = g_strdup((const char *)path);
    FcPatternGetInteger(match, FC_INDEX, 0, &file.index);
    FcPatternDestroy(match);
    return file;
}

static TTF_Font *open_font(FontFile file, int pixels)
{
    TTF_Font *font = file.path ? TTF_OpenFontIndex(file.path, pixels, file.index) : NULL;
    if (font)
        TTF_SetFontHinting(font, TTF_HINTING_LIGHT);
    return font;
}

static Strike *strike_of(Fonts *fonts, Font font)
{
    int pixels = CLAMP((int)(font.size * fonts->scale + 0.4F), 1, MAX_PIXELS);
    Strike *strike = &fonts->strikes[font.face][pixels];
    if (strike->glyphs)
        return strike;
    strike->glyphs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    strike->pixels = pixels;
    strike->font = open_font(fonts->files[font.face], pixels);
    int capital = 0;
    if (strike->font)
        TTF_GlyphMetrics32(strike->font, 'H', NULL, NULL, NULL, &capital, NULL);
    strike->middle = capital / 2;
    return strike;
}

Fonts *fonts_new(GError **error)
{
    if (TTF_Init() != 0) {
        g_set_error(error, WINDOW_ERROR, 0, "cannot start SDL_ttf: %s", TTF_GetError());
        return NULL;
    }
    g_autoptr(Fonts) fonts = g_new0(Fonts, 1);
    fonts->scale = 1;
    fonts->config = FcInitLoadConfigAndFonts();
    for (Face face = 0; face < FACE_COUNT; face++) {
        if (fonts->config)
            fonts->files[face] = find_font(fonts->config, face, 'H');
        if (!strike_of(fonts, (Font){face, 12})->font) {
            g_set_error(error, WINDOW_ERROR, 0,
                        "fontconfig finds no usable font; install one, such as DejaVu Sans");
            return NULL;
        }
    }
    return g_steal_pointer(&fonts);
}

void fonts_free(Fonts *fonts)
{
    if (!fonts)
        return;
    for (Face face = 0; face < FACE_COUNT; face++) {
        for (int pixels = 0; pixels <= MAX_PIXELS; pixels++) {
            g_clear_pointer(&fonts->strikes[face][pixels].font, TTF_CloseFont);
            g_clear_pointer(&fonts->strikes[face][pixels].glyphs, g_hash_table_unref);
        }
        g_free(fonts->files[face].path);
    }
    g_clear_pointer(&fonts->config, FcConfigDestroy);
    g_free(fonts);
    TTF_Quit();
}

void fonts_set_scale(Fonts *fonts, float scale)
{
    fonts->scale = scale;
}

float fonts_scale(const Fonts *fonts)
{
    return fonts->scale;
}

static Glyph *render(TTF_Font *font, int middle, gunichar character)
{
    int ascent = font ? TTF_FontAscent(font) : 0;
    int left = 0;
    int advance = 0;
    SDL_Surface *surface = NULL;
    if (font) {
        TTF_GlyphMetrics32(font, character, &left, NULL, NULL, NULL, &advance);
        // Shaded from black to white, a pixel's palette index is its coverage.
        surface = TTF_RenderGlyph32_Shaded(font, character, (SDL_Color){255, 255, 255, 255},
                                           (SDL_Color){0, 0, 0, 255});
    }
    int width = surface ? surface->w : 0;
    int height = surface ? surface->h : 0;
    Glyph *glyph = g_malloc(sizeof(Glyph) + (size_t)width * height);
    *glyph = (Glyph){MIN(left, 0), middle - ascent, width, height, advance};
    for (int y = 0; y < height; y++)
        memcpy(&glyph->coverage[y * width], (uint8_t *)surface->pixels + y * surface->pitch, width);
    SDL_FreeSurface(surface);
    return glyph;
}

// A character of another script is borrowed from a font that has it.
static Glyph *make_glyph(const Fonts *fonts, Face face, const Strike *strike, gunichar character)
{
    if (!strike->font || TTF_GlyphIsProvided32(strike->font, character))
        return render(strike->font, strike->middle, character);
    FontFile file = find_font(fonts->config, face, character);
    TTF_Font *other = open_font(file, strike->pixels);
    g_free(file.path);
    Glyph *glyph = render(other ? other : strike->font, strike->middle, character);
    g_clear_pointer(&other, TTF_CloseFont);
    return glyph;
}

const Glyph *fonts_glyph(Fonts *fonts, Font font, gunichar character)
{
    Strike *strike = strike_of(fonts, font);
    Glyph *glyph = g_hash_table_lookup(strike->glyphs, GUINT_TO_POINTER(character));
    if (!glyph) {
        glyph = make_glyph(fonts, font.face, strike, character);
        g_hash_table_insert(strike->glyphs, GUINT_TO_POINTER(character), glyph);
    }
    return glyph;
}

static float advance_of(void *fonts, Font font, gunichar character)
{
    return (float)fonts_glyph(fonts, font, character)->advance / fonts_scale(fonts);
}

Metrics fonts_metrics(Fonts *fonts)
{
    return (Metrics){advance_of, fonts};
}
