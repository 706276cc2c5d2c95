// Powers of ints, by repeated squaring.
#include "compiler/lower/math/functions.h"

namespace oikos::lower::math {
namespace {

struct Power {
  Term wrapped, overflows;
};

Term product_overflows(Term a, Term b) { return compute(ir::Arithmetic::MultiplyOverflows, {a, b}); }

Power raise(Term base, Term exponent) {
  const Variable product(base, 1);
  const Variable square(base, base);
  const Variable bits_left(base, exponent);
  const Variable overflows(base, false);
  const Variable active(base, exponent != 0);
  repeat_while(active, [&] {
    const Term so_far = product.get();
    const Term power = square.get();
    const Term factor = select((bits_left.get() & 1) == 0, 1, power);
    const Term rest = bits_left.get() >> 1;
    overflows.set(overflows.get() || product_overflows(so_far, factor) ||
                  (rest != 0 && product_overflows(power, power)));
    product.set(so_far * factor);
    square.set(power * power);
    bits_left.set(rest);
    active.set(rest != 0);
  });
  return {product.get(), overflows.get()};
}

Term power_body(std::span<const Term> parameters) { return raise(parameters[0], parameters[1]).wrapped; }
Term overflows_body(std::span<const Term> parameters) { return raise(parameters[0], parameters[1]).overflows; }

}  // namespace

Term int_power(Term base, Term exponent) {
  return call({"int_power", "base ^ exponent, wrapping", ir::Scalar::Int, power_body}, {base, exponent});
}

Term int_power_overflows(Term base, Term exponent) {
  return call({"int_power_overflows", "whether base ^ exponent overflows", ir::Scalar::Bool, overflows_body},
              {base, exponent});
}

}  // namespace oikos::lower::math
