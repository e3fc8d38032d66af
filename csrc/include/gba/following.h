/* Watches on what lies behind pointers, which move when a pointer does. */
#ifndef GBA_FOLLOWING_H
#define GBA_FOLLOWING_H

#include "gba.h"

enum { GBA_POINTER_LIMIT = 16 };

/* Keeps one watch in place. A machine's followers form a list. */
typedef struct GbaFollower GbaFollower;

/* Arms `watch` at the end of a chain: from its trigger's `start`, each of the little-endian
 * `offsets` is added to the pointer found there. While the chain leads nowhere, the watch rests.
 * False when memory runs out. */
bool gba_follow(GbaFollower **list, GbaWatch *watch, Gba *gba, const void *offsets, size_t count);
/* Does nothing if the watch has no follower. */
void gba_unfollow(GbaFollower **list, GbaWatch *watch);
/* A run stops with GBA_STOP_WATCH when the guest writes one of the pointers. Call this then, and
 * before a run. An Equals fires if the guest has turned it to its value. False when memory runs
 * out. */
bool gba_update_followers(GbaFollower *list);

#endif
