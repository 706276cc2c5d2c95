// The functions behind MathFunction, which says what each one gives.
#pragma once

#include "compiler/lower/math/term.h"

namespace oikos::lower::math {

// exponential.cpp
Term exp(Term x);
Term log(Term x);
Term pow(Term x, Term y);

// trigonometry.cpp
Term sin(Term x);
Term cos(Term x);

// int_power.cpp
Term int_power(Term base, Term exponent);
Term int_power_overflows(Term base, Term exponent);

// random.cpp
Term uniform(Term key);
Term mix(Term key, Term salt);
Term normal(Term key);
Term below(Term key, Term span);
/// Further key number `index` for a draw that needs more than 64 bits.
Term extra_key(Term key, Term index);

// random_counts.cpp
Term poisson(Term key, Term mean);
Term binomial(Term key, Term n, Term p);

}  // namespace oikos::lower::math
