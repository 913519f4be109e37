// What Resynth's window shows: the strongest partials that come in and go out.
#ifndef WARPFX_PLUGINS_RESYNTH_DISPLAY_H
#define WARPFX_PLUGINS_RESYNTH_DISPLAY_H

enum {
    RESYNTH_DISPLAY_PARTIALS = 96,
    RESYNTH_DISPLAY_FLOOR_DB = -100 ///< No partial is weaker
};

typedef struct {
    float hz;
    float level_db; ///< A full-scale sine in every channel reads 0
} resynth_display_partial;

typedef struct {
    float count;
    resynth_display_partial at[RESYNTH_DISPLAY_PARTIALS]; ///< The strongest first
} resynth_display_partials;

typedef struct {
    resynth_display_partials in;
    resynth_display_partials out; ///< Of the lead voice and the harmonies, before unison and mix
} resynth_display;

#endif
