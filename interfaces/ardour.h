// What the interfaces know of Ardour.
#ifndef WARPFX_INTERFACES_ARDOUR_H
#define WARPFX_INTERFACES_ARDOUR_H

enum {
    ARDOUR_BOUNCE_FRAMES = 8192 ///< The block that it announces for a bounce, and then takes back
};

#endif
