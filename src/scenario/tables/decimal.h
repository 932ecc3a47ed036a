/* Exact sums of decimal times. A Unix time with its fraction has more digits than a double. */
#ifndef MRAC_SCENARIO_TABLES_DECIMAL_H
#define MRAC_SCENARIO_TABLES_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

enum { MRAC_DECIMAL_BYTES = 48 };

/* The value is whole + fraction / 10^18, with 0 <= fraction < 10^18. */
typedef struct {
    int64_t whole, fraction;
} mrac_decimal;

/* Reads a plain number times 10^exponent, to 18 places. Returns false if it is so large that the
 * sum of two such numbers could overflow. */
bool mrac_decimal_read(const char *number, int exponent, mrac_decimal *value);

mrac_decimal mrac_decimal_sum(mrac_decimal a, mrac_decimal b);
mrac_decimal mrac_decimal_difference(mrac_decimal a, mrac_decimal b);

/* Returns `text`. */
const char *mrac_decimal_write(mrac_decimal value, char text[MRAC_DECIMAL_BYTES]);

/* Writes a plain number times 10^exponent, by changing its exponent alone. Returns the end. */
char *mrac_write_shifted(char *out, const char *number, int exponent);

#endif
