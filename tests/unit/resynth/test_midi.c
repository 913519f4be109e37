// Resynth played from a keyboard.
#include "common/util.h"
#include "plugins/resynth/voices/key_voices.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/tone.h"

#include <math.h>

enum {
    RATE = 48000,
    MS = RATE / 1000,
    NOTE_OFF = 0x80,
    NOTE_ON = 0x90,
    CONTROL = 0xB0,
    BEND = 0xE0,
    PEDAL = 64
};

static const double SUNG_NOTE = 69.3;

typedef struct {
    rig *host;
    audio in, out;
    uint32_t now;
} player;

static double hz_of(double note)
{
    return 440 * exp2((note - 69) / 12);
}

static audio play(player *self, uint32_t frames)
{
    const audio in = audio_part(&self->in, self->now, frames);
    const audio out = audio_part(&self->out, self->now, frames);
    rig_run(self->host, &in, &out, 100);
    self->now += frames;
    return out;
}

/// Someone has held a sine at -20 dB for a while.
static player player_with(const char *settings, control_timing timing)
{
    player self = {rig_new("resynth_mono", RATE), audio_silence(1, 4 * RATE, RATE),
                   audio_silence(1, 4 * RATE, RATE)};
    audio_add_sine(&self.in, 0.1F, hz_of(SUNG_NOTE));
    rig_set(self.host, "backend=1");
    rig_set(self.host, settings);
    *rig_control(self.host, "control_timing") = (float)timing;
    play(&self, 203 * MS);
    return self;
}

static void player_release(player *self)
{
    rig_free(self->host);
    audio_free(&self->in);
    audio_free(&self->out);
}

static void send(const player *self, uint8_t status, uint8_t first, uint8_t second)
{
    instance_midi(self->host->plugin, (const uint8_t[]){status, first, second}, 3);
}

/// From 30 ms on, the output is this note alone. Over 50 ms, 5 cents would leave -16 dB of it.
static void assert_sings(player *self, double note, double level_db)
{
    play(self, 30 * MS);
    const audio heard = play(self, 50 * MS);
    const tone_fit fit = tone_measure(&heard, 0, hz_of(note));
    assert_between(fit.level_db, level_db - 0.2, level_db + 0.2);
    assert_at_most(fit.rest_db - fit.level_db, -35);
}

static void assert_falls_silent(player *self)
{
    play(self, 35 * MS);
    const audio heard = play(self, 50 * MS);
    assert_at_most(audio_level_db(&heard), -200);
}

static void tune_pulls_the_voice_to_the_latest_key_that_is_held(void **state)
{
    (void)state;
    player self = player_with("midi=1", CONTROLS_AT_ONCE);
    send(&self, NOTE_ON, 72, 10);
    assert_sings(&self, 72, -20);
    send(&self, NOTE_ON | 5, 65, 100);
    assert_sings(&self, 65, -20);
    assert_true(*rig_control(self.host, "note") == 65);
    send(&self, NOTE_ON | 5, 65, 0);
    assert_sings(&self, 72, -20);
    send(&self, NOTE_OFF, 72, 64);
    assert_sings(&self, SUNG_NOTE, -20);
    player_release(&self);
}

static void a_harmony_has_its_key_velocity_and_bend(void **state)
{
    (void)state;
    player self = player_with("midi=2 lead_level=-60 pitch=5 tuning=440", CONTROLS_AT_ONCE);
    send(&self, NOTE_ON, 76, 127);
    assert_sings(&self, 76, -20);
    send(&self, BEND, 0, 0x20);
    assert_sings(&self, 75, -20);
    send(&self, NOTE_OFF, 76, 0);
    send(&self, NOTE_ON, 64, 64);
    play(&self, 5 * MS);
    assert_sings(&self, 63, -20 + 40 * log10(64.0 / 127));
    send(&self, NOTE_OFF, 64, 0);
    assert_falls_silent(&self);
    player_release(&self);
}

static void eight_keys_sound_beside_the_lead_and_a_ninth_replaces_the_first(void **state)
{
    (void)state;
    static const uint8_t keys[] = {55, 60, 64, 72, 76, 79, 84, 88, 91};
    player self = player_with("midi=2", CONTROLS_AT_ONCE);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        send(&self, NOTE_ON, keys[i], 127);
        play(&self, 30 * MS);
    }
    const audio heard = play(&self, RATE);
    assert_between(tone_measure(&heard, 0, hz_of(SUNG_NOTE)).level_db, -20.2, -19.8);
    assert_at_most(tone_measure(&heard, 0, hz_of(keys[0])).level_db, -50);
    for (size_t i = 1; i < COUNT_OF(keys); i++) {
        assert_between(tone_measure(&heard, 0, hz_of(keys[i])).level_db, -20.2, -19.8);
    }
    player_release(&self);
}

static void the_pedal_holds_a_key_and_each_way_of_stopping_ends_it(void **state)
{
    (void)state;
    static const uint8_t controls[] = {PEDAL, 120, 121};
    player self = player_with("midi=2 lead_level=-60", CONTROLS_AT_ONCE);
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        send(&self, NOTE_ON, 72, 127);
        send(&self, CONTROL, PEDAL, 127);
        send(&self, NOTE_OFF, 72, 0);
        assert_sings(&self, 72, -20);
        send(&self, CONTROL, controls[i], 0);
        assert_falls_silent(&self);
    }
    send(&self, NOTE_ON, 72, 127);
    send(&self, CONTROL, 123, 0);
    assert_falls_silent(&self);
    send(&self, NOTE_ON, 72, 127);
    rig_set(self.host, "midi=0");
    assert_falls_silent(&self);
    player_release(&self);
}

static void keys_wait_for_the_audio_when_controls_do(void **state)
{
    (void)state;
    player self = player_with("midi=2 lead_level=-60", CONTROLS_WITH_AUDIO);
    send(&self, NOTE_ON, 72, 127);
    const audio waiting = play(&self, (uint32_t)*rig_control(self.host, "latency") - 6 * MS);
    assert_at_most(audio_level_db(&waiting), -200);
    assert_sings(&self, 72, -20);
    player_release(&self);
}

static void play_at_random(player *self, uint64_t *seed)
{
    const uint8_t kinds[] = {NOTE_ON, NOTE_ON, NOTE_OFF, NOTE_OFF, CONTROL, BEND};
    const uint8_t kind = kinds[random_next(seed) % COUNT_OF(kinds)];
    const uint8_t channel = random_next(seed) % 2, key = (uint8_t)(57 + random_next(seed) % 16);
    send(self, kind | channel, kind == CONTROL ? PEDAL : key, random_next(seed) % 128);
    play(self, 1 + random_next(seed) % (20 * MS));
}

static void no_playing_clicks_or_leaves_a_note_stuck(void **state)
{
    (void)state;
    uint64_t seed = 1;
    player self = player_with("midi=2 lead_level=-60", CONTROLS_AT_ONCE);
    while (self.now < 2 * RATE) {
        play_at_random(&self, &seed);
    }
    for (uint8_t i = 0; i < 2 * 16; i++) {
        send(&self, NOTE_OFF | i % 2, 57 + i / 2, 0);
        send(&self, CONTROL | i % 2, PEDAL, 0);
    }
    assert_falls_silent(&self);
    for (uint32_t first = 0; first < self.now; first += 512) {
        const audio piece = audio_part(&self.out, first, 1024);
        assert_at_most(tone_far_level_db(&piece, 0, 1024, 0, 3000), -80);
    }
    player_release(&self);
}

static void a_key_keeps_its_voice_while_others_come_and_go(void **state)
{
    (void)state;
    resynth_key_voices voices = {0};
    resynth_key_voices_step(&voices, &(resynth_chord){{60, 64}, {127, 127}, 2}, 1);
    resynth_key_voices_step(&voices, &(resynth_chord){{67, 64}, {127, 127}, 2}, 0.001F);
    assert_memory_equal(voices.keys, ((const uint8_t[]){60, 64, 67}), 3);
    assert_true(voices.gains[0] < 1 && voices.gains[1] == 1 && voices.gains[2] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tune_pulls_the_voice_to_the_latest_key_that_is_held),
        cmocka_unit_test(a_harmony_has_its_key_velocity_and_bend),
        cmocka_unit_test(eight_keys_sound_beside_the_lead_and_a_ninth_replaces_the_first),
        cmocka_unit_test(the_pedal_holds_a_key_and_each_way_of_stopping_ends_it),
        cmocka_unit_test(keys_wait_for_the_audio_when_controls_do),
        cmocka_unit_test(no_playing_clicks_or_leaves_a_note_stuck),
        cmocka_unit_test(a_key_keeps_its_voice_while_others_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
