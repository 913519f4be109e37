// Numbers as text with a decimal point, whatever locale the host has chosen.
#ifndef WARPFX_COMMON_C_LOCALE_H
#define WARPFX_COMMON_C_LOCALE_H

#include <locale.h>

typedef struct {
    locale_t own, hosts;
} c_locale;

/// This thread is in the C locale until c_locale_leave(). Not real-time safe.
static inline c_locale c_locale_enter(void)
{
    const locale_t own = newlocale(LC_ALL_MASK, "C", NULL);
    return (c_locale){own, uselocale(own)};
}

static inline void c_locale_leave(c_locale entered)
{
    uselocale(entered.hosts);
    if (entered.own) {
        freelocale(entered.own);
    }
}

#endif
