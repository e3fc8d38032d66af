/* Sharing memory between snapshots that were not taken one from another, such as those of files. */
#ifndef GBA_PAGES_H
#define GBA_PAGES_H

#include "gba.h"

/* Finds pages by their content. It keeps none alive, and any thread may use it. */
typedef struct GbaPagePool GbaPagePool;

/* NULL when memory runs out. A pool lasts as long as the program. */
GbaPagePool *gba_page_pool_new(void);
/* For a snapshot that was just decoded: swaps each page for an equal one of the pool, or adds it.
 */
void gba_snapshot_share(GbaSnapshot *snapshot, GbaPagePool *pool);

#endif
