// The text of the presets. PRESETS_FILE holds each family's name and then its text, each ended by
// a 0; an empty name ends the list.
__asm__(".pushsection .rodata\n"
        ".globl presets_embedded\n"
        ".hidden presets_embedded\n"
        "presets_embedded: .incbin \"" PRESETS_FILE "\"\n"
        ".byte 0\n"
        ".popsection");

extern const char presets_embedded[];
