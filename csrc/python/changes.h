/* The one seam for "the host changed the machine", on which recordings are built.
 *
 * Every method that changes what a state holds does so between changes_begin and changes_end,
 * which tell the machine's hook. gbaemu/_machine/changes.py has the kinds and their arguments. */
#ifndef PYTHON_CHANGES_H
#define PYTHON_CHANGES_H

#include "python/binding.h"

/* These three take the place of the guards machine_access and machine_idle. They report what was
 * written through views, since that came before the change that follows. */
int changes_begin(Machine *self);
int changes_begin_idle(Machine *self);
/* Before a reset or a load, of which the hook is told while it can still read the time. */
int changes_begin_jump(Machine *self);
/* Reports a change of `kind`. `format` builds the tuple of its arguments, as in Py_BuildValue. */
int changes_end(Machine *self, const char *kind, const char *format, ...);
/* Before the guest runs: tells the hook so, if the host has changed the machine since it last did.
 */
int changes_resume(Machine *self);

/* NumPy writes memory unseen. So while a hook is set and a writable view exists, the machine keeps
 * a copy of its memory whenever the guest is not running, to compare with. */

/* Takes that copy, if it is needed and there is none. */
int changes_watch_views(Machine *self);
/* Compares, and tells the hook what differs. */
int changes_report_views(Machine *self);
/* Drops the copy, once the guest has run. */
void changes_forget_views(Machine *self);

#endif
