// The text of the factory presets, and how one is found.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/support/log.h"

static preset_list presets;

static void a_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *text, *says;
    } mistakes[] = {
        {"\npitch=1", "before the first [Name] (presets/resynth.txt:2)"},
        {"# A remark\r\n[A] No ID", "what it is for.' (presets/resynth.txt:2)"},
        {"[a: A]", "what it is for"},
        {"[a: A] a\npich=1", "no control 'pich'"},
        {"[a: A] a\npitch=99", "-24 to 24"},
        {"[a: A] a\npitch = 1", "SYMBOL=VALUE"},
        {"[a: A] a\nbackend=cpu", "alone"},
        {"[a: A b] a\n[b: a-B] b", "earlier preset"},
        {"[a: A] a\n[a: B] b", "earlier preset"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        log_capture();
        const bool valid =
            presets_parse(&presets, rig_find_class("resynth_mono"), mistakes[i].text);
        assert_non_null(strstr(log_take_text(), mistakes[i].says));
        assert_false(valid);
    }
}

static void a_renamed_preset_is_still_found_by_its_released_name(void **state)
{
    (void)state;
    assert_true(presets_read(&presets, rig_find_class("flacsize_mono")));
    const preset *found = presets_find(&presets, "smallest-archive");
    assert_non_null(found);
    assert_string_equal(found->name.text, "Smallest Archive");
    assert_ptr_equal(presets_find(&presets, "Smallest Archive, GPU over 48 kHz"), found);
    assert_null(presets_find(&presets, "Smallest"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(a_renamed_preset_is_still_found_by_its_released_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
