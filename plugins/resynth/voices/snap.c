#include "plugins/resynth/voices/snap.h"

static const float HYSTERESIS_SEMITONES = 0.3F; // Keeps a vibrato near the boundary from trilling

resynth_snapped resynth_snap(float frequency, int16_t previous_semitone,
                             const resynth_settings *settings)
{
    const float pitch = 12 * resynth_exact_log2(frequency / settings->key_frequency);
    const int32_t below = (int32_t)floorf(pitch);
    int32_t best = below;
    float least = INFINITY;
    for (int32_t semitone = below - 6; semitone <= below + 7; semitone++) {
        const float distance = fabsf((float)semitone - pitch) -
                               (semitone == previous_semitone ? HYSTERESIS_SEMITONES : 0);
        if (settings->scale >> (semitone % 12 + 12) % 12 & 1 && distance < least) {
            least = distance;
            best = semitone;
        }
    }
    return (resynth_snapped){resynth_exact_exp2(settings->snap * ((float)best - pitch) / 12),
                             (int16_t)best};
}
