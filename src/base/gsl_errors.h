/* GSL has one error handler for the whole process, and by default it aborts. While any thread is
 * inside this library, a handler of ours stands in. It ignores errors on those threads, whose code
 * checks each return value, and passes the others on. The host's handler is then put back. */
#ifndef MRAC_BASE_GSL_ERRORS_H
#define MRAC_BASE_GSL_ERRORS_H

/* The calls come in pairs, which may nest. */
void mrac_gsl_enter(void);
void mrac_gsl_leave(void);

#endif
