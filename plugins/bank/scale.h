// The frequency scale of IEC 61260-1, on which an octave is 10^0.3 and a centre lies at 1 kHz.
#ifndef WARPFX_PLUGINS_BANK_SCALE_H
#define WARPFX_PLUGINS_BANK_SCALE_H

#include <math.h>
#include <stdint.h>

enum {
    BANK_OCTAVES = 10,
    BANK_THIRDS = 31,
    BANK_MAX_BANDS = 240
};

// clang-format off
/// X(number, name in symbols, nominal centre in Hz, label) for each third of an octave.
#define BANK_EACH_THIRD(X)                                                                         \
    X(0, 20, 20, "20 Hz") X(1, 25, 25, "25 Hz") X(2, 31, 31.5, "31.5 Hz") X(3, 40, 40, "40 Hz")    \
    X(4, 50, 50, "50 Hz") X(5, 63, 63, "63 Hz") X(6, 80, 80, "80 Hz") X(7, 100, 100, "100 Hz")     \
    X(8, 125, 125, "125 Hz") X(9, 160, 160, "160 Hz") X(10, 200, 200, "200 Hz")                    \
    X(11, 250, 250, "250 Hz") X(12, 315, 315, "315 Hz") X(13, 400, 400, "400 Hz")                  \
    X(14, 500, 500, "500 Hz") X(15, 630, 630, "630 Hz") X(16, 800, 800, "800 Hz")                  \
    X(17, 1000, 1000, "1 kHz") X(18, 1250, 1250, "1.25 kHz") X(19, 1600, 1600, "1.6 kHz")          \
    X(20, 2000, 2000, "2 kHz") X(21, 2500, 2500, "2.5 kHz") X(22, 3150, 3150, "3.15 kHz")          \
    X(23, 4000, 4000, "4 kHz") X(24, 5000, 5000, "5 kHz") X(25, 6300, 6300, "6.3 kHz")             \
    X(26, 8000, 8000, "8 kHz") X(27, 10000, 10000, "10 kHz") X(28, 12500, 12500, "12.5 kHz")       \
    X(29, 16000, 16000, "16 kHz") X(30, 20000, 20000, "20 kHz")
// clang-format on

/// The frequency that lies some octaves above 1 kHz.
static inline double bank_octaves_to_hz(double octaves)
{
    return 1000 * exp(0.3 * M_LN10 * octaves);
}

/// Inside the engine, a resolution is an index: 0 to 3, for 3 to 24 bands an octave.
static inline uint32_t bank_per_octave(uint32_t resolution)
{
    return 3U << resolution;
}

/// For 1, 3, 6, 12 or 24 bands an octave. Thirds have a band at each end of the ten octaves.
static inline uint32_t bank_band_count(uint32_t per_octave)
{
    return per_octave == 3 ? BANK_THIRDS : BANK_OCTAVES * per_octave;
}

/// A band's centre, in octaves above 1 kHz. Bands finer than a third subdivide the thirds.
static inline double bank_centre_octaves(uint32_t per_octave, uint32_t band)
{
    if (per_octave == 1) {
        return band - 5.0;
    }
    return (band + (per_octave == 3 ? 0 : 0.5)) / per_octave - 17.0 / 3;
}

static inline double bank_centre_hz(uint32_t per_octave, uint32_t band)
{
    return bank_octaves_to_hz(bank_centre_octaves(per_octave, band));
}

/// The slope of the curve through `count` sliders at one of them, in dB a third. It is the harmonic
/// mean of the steps to both sides, and 0 at a peak, a dip or an end, so the curve never overshoots
/// (Fritsch and Butland, "A method for constructing local monotone piecewise cubic interpolants",
/// 1984).
static inline float bank_slider_slope(const float *sliders_db, uint32_t count, uint32_t third)
{
    if (third == 0 || third + 1 >= count) {
        return 0;
    }
    const float before = sliders_db[third] - sliders_db[third - 1];
    const float after = sliders_db[third + 1] - sliders_db[third];
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

// Denoise has bands of its own, evenly spaced on the Bark scale (Traunmueller, "Analytical
// expressions for the tonotopic sensory scale", 1990).
enum {
    BARK_BANDS = 96 ///< Four to a Bark, with centres from 18 Hz to 16.7 kHz
};

/// A place between two bands is a fraction.
static inline double bark_centre_hz(double band)
{
    const double bark = (band + 1) / 4;
    return 1960 * bark / (26.81 - bark);
}

static inline double bark_width_hz(double band)
{
    return bark_centre_hz(band + 0.5) - bark_centre_hz(band - 0.5);
}

#endif
