// where LABEL NAME: prints the left, top, right and bottom of a widget, as desk_find() knows it.
#include "tests/unit/ui/desk.h"

#include <stdlib.h>

int main(int count, char **words)
{
    if (count != 3) {
        return EXIT_FAILURE;
    }
    desk *self = desk_new(words[1], 1);
    const ui_widget *widget = desk_find(self, words[2]);
    if (widget) {
        printf("%.0f %.0f %.0f %.0f\n", widget->rect.x, widget->rect.y, ui_right(widget->rect),
               ui_bottom(widget->rect));
    }
    const int status = widget ? EXIT_SUCCESS : EXIT_FAILURE;
    desk_free(self);
    return status;
}
