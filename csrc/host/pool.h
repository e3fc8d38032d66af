/* Native threads that share out the items of a loop. They never call Python. */
#ifndef HOST_POOL_H
#define HOST_POOL_H

#include <stddef.h>

typedef struct Pool Pool;
typedef void PoolWork(void *context, size_t item);

/* Calls `work` once for each item below `count`, on the caller's thread and up to `threads` - 1
 * others, and returns when all are done.
 *
 * `*pool` starts as NULL, and serves one caller at a time with the same `threads`. Its threads
 * start at the first need, and again in the child of a fork. Where they cannot start, the caller
 * does their share. */
void pool_run(Pool **pool, unsigned threads, size_t count, PoolWork *work, void *context);
/* Ends the threads. NULL is allowed. */
void pool_free(Pool *pool);

#endif
