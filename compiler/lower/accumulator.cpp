#include "compiler/lower/accumulator.h"

#include <algorithm>

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using ir::Value;

}  // namespace

Accumulator::Accumulator(ir::Builder& builder, ir::Arithmetic op, Value identity, int rows)
    : b_(builder), op_(op), rows_(rows), ordered_(op == Add && builder.type(identity).scalar == ir::Scalar::Real) {
  const int count = ordered_ ? std::max(1, sum_accumulators / rows) : 1;
  for (int i = 0; i < count; ++i) variables_.push_back(b_.variable(identity));
}

std::vector<Value> Accumulator::current() {
  std::vector<Value> totals;
  totals.reserve(variables_.size());
  for (const Value variable : variables_) totals.push_back(b_.get(variable));
  return totals;
}

void Accumulator::add(Value term) {
  if (rows_ > 1) term = b_.splat(term);
  std::vector<Value> totals = current();
  totals[0] = b_.compute(op_, {term, totals[0]});
  if (ordered_ && rows_ > sum_accumulators) totals[0] = b_.compute(Add, {b_.swap(term, sum_accumulators), totals[0]});
  std::ranges::rotate(totals, totals.begin() + 1);
  for (std::size_t i = 0; i < totals.size(); ++i) b_.set(variables_[i], totals[i]);
}

Value Accumulator::total() {
  std::vector<Value> totals = current();
  for (std::size_t half = totals.size() / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) totals[i] = b_.compute(op_, {totals[i], totals[i + half]});
  }
  Value total = totals[0];
  if (rows_ == 1) return total;
  if (op_ == Or) return b_.any(total);
  if (op_ == And) return b_.compute(Not, {b_.any(b_.compute(Not, {total}))});
  for (int half = (ordered_ ? std::min(rows_, sum_accumulators) : rows_) / 2; half > 0; half /= 2) {
    total = b_.compute(op_, {total, b_.swap(total, half)});
  }
  return b_.first(total);
}

}  // namespace oikos::lower
