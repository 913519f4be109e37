// A control's value as a window moves, shows and reads it.
#ifndef WARPFX_COMMON_UI_VALUE_H
#define WARPFX_COMMON_UI_VALUE_H

#include "common/plugin/port_text.h"

#define UI_MINUS "–" // A dash, since some usual fonts lack the minus sign

/// Where `value` lies along the control's travel, from 0 to 1.
double ui_position_of(const port_info *port, float value);

/// The round value nearest to a place on the travel. Fine steps are five or more times smaller.
float ui_value_at(const port_info *port, double position, bool fine);

/// The next round value or choice above `value`, or below it if `direction` is -1.
float ui_value_stepped(const port_info *port, float value, int direction, bool fine);

/// "+3.5", with no more decimals than matter.
short_text ui_number_text(const port_info *port, float value);

/// "+3.5 dB", "1.2 kHz", "Normal" or "On".
short_text ui_value_text(const port_info *port, float value);

/// Notes count as in MIDI, where 69 is A4 at 440 Hz.
double ui_note_of_hz(double hz);

/// "C#4", for the nearest note.
short_text ui_note_text(double note);

/// "C#4 +12 ct".
short_text ui_pitch_text(double note);

/// Reads "-3,5", "1.2k" or "40 ms" in any locale, and brings it into the control's range.
/// Refuses "1,200" where 1200 is within that range.
bool ui_parse_value(const port_info *port, const char *text, float *value);

#endif
