#include "gba/following.h"

#include <stdlib.h>

#include "core/debug/watch.h"

struct GbaFollower {
    GbaFollower *next;
    Gba *gba;
    GbaWatch *watch;
    u32 base, count, offsets[GBA_POINTER_LIMIT];
    GbaWatch *pointers[GBA_POINTER_LIMIT]; /* each stops the run when its pointer changes */
};

static bool move(GbaWatch *watch, Gba *gba, u32 address, bool leads_there) {
    if (leads_there && watch->gba && watch->trigger.start == address)
        return true;
    gba_watch_disarm(watch);
    watch->trigger.start = address;
    return !leads_there || gba_watch_arm(watch, gba);
}

static bool update(GbaFollower *follower) {
    Gba *gba = follower->gba;
    u32 address = follower->base;
    bool leads = true, written = false;
    for (u32 i = 0; i < follower->count; i++) {
        written |= gba_watch_count(follower->pointers[i]) != 0;
        gba_watch_clear(follower->pointers[i]);
        if (!move(follower->pointers[i], gba, address, leads))
            return false;
        address = debug_peek(gba, address, 4) + follower->offsets[i];
        leads &= address >= EWRAM_BASE && gba_locate(gba, address).region != GBA_REGION_NONE;
    }
    GbaWatch *watch = follower->watch;
    GbaEvent event;
    bool moves = !watch->gba || watch->trigger.start != address;
    bool held = gba_watch_holds(watch, &event);
    if (!move(watch, gba, address, leads))
        return false;
    if (written && moves && !held && gba_watch_holds(watch, &event))
        watch_hit(watch, &event);
    return true;
}

bool gba_update_followers(GbaFollower *list) {
    for (; list; list = list->next)
        if (!update(list))
            return false;
    return true;
}

bool gba_follow(GbaFollower **list, GbaWatch *watch, Gba *gba, const void *offsets, size_t count) {
    GbaFollower *follower = count <= GBA_POINTER_LIMIT ? malloc(sizeof *follower) : NULL;
    if (!follower)
        return false;
    *follower = (GbaFollower){.next = *list,
                              .gba = gba,
                              .watch = watch,
                              .base = watch->trigger.start,
                              .count = (u32)count};
    *list = follower;
    GbaTrigger change = {.kind = GBA_TRIGGER_WRITE, .size = 4, .value = 1};
    bool made = true;
    for (size_t i = 0; i < count; i++) {
        follower->offsets[i] = load32((const u8 *)offsets + 4 * i);
        made &= (follower->pointers[i] = gba_watch_new(&change, GBA_WATCH_STOPS, 0, NULL)) != NULL;
    }
    if (made && update(follower))
        return true;
    gba_unfollow(list, watch);
    return false;
}

void gba_unfollow(GbaFollower **list, GbaWatch *watch) {
    while (*list && (*list)->watch != watch)
        list = &(*list)->next;
    GbaFollower *follower = *list;
    if (!follower)
        return;
    *list = follower->next;
    for (u32 i = 0; i < follower->count; i++)
        gba_watch_free(follower->pointers[i]);
    free(follower);
}
