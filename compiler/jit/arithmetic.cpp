#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "compiler/jit/operations.h"

namespace oikos::jit {
namespace {

using enum ir::Arithmetic;
using llvm::Value;

bool is_vector(const Value* value) { return value->getType()->isVectorTy(); }
bool is_real(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }

Value* int_like(const Value* value, std::uint64_t bits) { return llvm::ConstantInt::get(value->getType(), bits); }
Value* real_like(const Value* value, double real) { return llvm::ConstantFP::get(value->getType(), real); }

constexpr std::uint64_t bits_of(double real) { return std::bit_cast<std::uint64_t>(real); }

}  // namespace

Value* Operations::compute(ir::Arithmetic op, Operands operands) {
  Value* a = operands.front();
  Value* b = operands.back();
  switch (op) {
    case Add:
      return is_real(a) ? builder_.CreateFAdd(a, b) : builder_.CreateAdd(a, b);
    case Subtract:
      return is_real(a) ? builder_.CreateFSub(a, b) : builder_.CreateSub(a, b);
    case Multiply:
      return is_real(a) ? builder_.CreateFMul(a, b) : builder_.CreateMul(a, b);
    case Min:
      return builder_.CreateSelect(compare(Less, a, b), a, b);
    case Max:
      return builder_.CreateSelect(compare(Less, b, a), a, b);
    case Divide:
      return builder_.CreateFDiv(a, b);
    case Negate:
      return builder_.CreateFNeg(a);
    case Abs:
      return abs(a);
    case Sqrt:
      return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, a);
    case Floor:
      return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::floor, a);
    case Quotient:
      return quotient(a, b);
    case Remainder:
      return is_vector(a) ? builder_.CreateSub(a, builder_.CreateMul(quotient(a, b), b)) : builder_.CreateSRem(a, b);
    case MultiplyOverflows:
      return to_bools(multiply_overflows(a, b));
    case ShiftLeft:
      return shift(llvm::Instruction::Shl, a, b);
    case ShiftRight:
      return shift(llvm::Instruction::LShr, a, b);
    case ShiftRightSigned:
      return shift(llvm::Instruction::AShr, a, b);
    case And:
      return builder_.CreateAnd(a, b);
    case Or:
      return builder_.CreateOr(a, b);
    case Xor:
      return builder_.CreateXor(a, b);
    case Not:
      return builder_.CreateNot(a);
    case Equal:
    case NotEqual:
    case Less:
    case LessEqual:
      return to_bools(compare(op, a, b));
    case Select:
      return builder_.CreateSelect(to_flags(a), operands[1], b);
    case ToReal:
      return to_real(a);
    case ToInt:
      return to_int(a);
    case RealBits:
      return builder_.CreateBitCast(a, with_lanes_of(a, builder_.getInt64Ty()));
    case RealFromBits:
      return builder_.CreateBitCast(a, with_lanes_of(a, builder_.getDoubleTy()));
  }
  llvm_unreachable("every operation is handled");
}

Value* Operations::compare(ir::Arithmetic op, Value* a, Value* b) {
  if (op == Equal) return is_real(a) ? builder_.CreateFCmpOEQ(a, b) : builder_.CreateICmpEQ(a, b);
  if (op == NotEqual) return is_real(a) ? builder_.CreateFCmpUNE(a, b) : builder_.CreateICmpNE(a, b);
  if (op == Less) return is_real(a) ? builder_.CreateFCmpOLT(a, b) : builder_.CreateICmpSLT(a, b);
  return is_real(a) ? builder_.CreateFCmpOLE(a, b) : builder_.CreateICmpSLE(a, b);
}

// The fast instruction selector hands `fabs` over to the slow one.
Value* Operations::abs(Value* a) {
  if (optimise_) return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, a);
  return compute(RealFromBits, builder_.CreateAnd(compute(RealBits, a), ~bits_of(-0.0)));
}

// A lane whose result is later discarded may hold any count, which must not make it poison.
Value* Operations::shift(llvm::Instruction::BinaryOps op, Value* a, Value* count) {
  return builder_.CreateBinOp(op, a, builder_.CreateAnd(count, int_like(count, 63)));
}

// AVX2 cannot convert 64-bit lanes. Each half is laid in the low bits of a real instead, and only their sum rounds.
Value* Operations::to_real(Value* ints) {
  llvm::Type* reals = with_lanes_of(ints, builder_.getDoubleTy());
  if (!is_vector(ints) || vectors_ != Vectors::Avx2) return builder_.CreateSIToFP(ints, reals);
  Value* high = builder_.CreateXor(builder_.CreateLShr(ints, 32), bits_of(0x1p84 + 0x1p63));
  Value* low = builder_.CreateOr(builder_.CreateAnd(ints, 0xffff'ffff), bits_of(0x1p52));
  high = builder_.CreateBitCast(high, reals);
  high = builder_.CreateFSub(high, real_like(high, 0x1p84 + 0x1p63 + 0x1p52));
  return builder_.CreateFAdd(high, builder_.CreateBitCast(low, reals));
}

// The reverse: adding a large real leaves a half of the int in the sum's low bits.
Value* Operations::to_int(Value* reals) {
  llvm::Type* ints = with_lanes_of(reals, builder_.getInt64Ty());
  if (!is_vector(reals) || vectors_ != Vectors::Avx2) return builder_.CreateFreeze(builder_.CreateFPToSI(reals, ints));
  Value* high = builder_.CreateFAdd(reals, real_like(reals, 0x1.8p84));
  Value* rest = builder_.CreateFSub(reals, builder_.CreateFSub(high, real_like(reals, 0x1.8p84)));
  Value* low = builder_.CreateBitCast(builder_.CreateFAdd(rest, real_like(reals, 0x1.8p52)), ints);
  low = builder_.CreateSub(low, int_like(low, bits_of(0x1.8p52)));
  return builder_.CreateAdd(builder_.CreateShl(builder_.CreateBitCast(high, ints), 32), low);
}

// A product that wraps is a multiple of 2^64 from the true one, which is far more than reals err by.
Value* Operations::multiply_overflows(Value* a, Value* b) {
  if (!is_vector(a)) {
    return builder_.CreateExtractValue(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smul_with_overflow, a, b), 1);
  }
  Value* real_a = to_real(a);
  Value* product = builder_.CreateFMul(real_a, to_real(b));
  Value* gap = compute(Abs, builder_.CreateFSub(product, to_real(builder_.CreateMul(a, b))));
  return compare(Less, real_like(gap, 0x1p63), gap);
}

// No x86 vector divides ints, but the quotient of reals has the right whole part while the dividend is within 2^52.
Value* Operations::quotient(Value* a, Value* b) {
  const bool is_shift = llvm::PatternMatch::match(b, llvm::PatternMatch::m_Power2());
  if (!is_vector(a) || vectors_ == Vectors::Other || is_shift) return builder_.CreateSDiv(a, b);
  Value* dividend = to_real(a);
  Value* ratio = builder_.CreateFDiv(dividend, to_real(b));
  if (vectors_ == Vectors::Avx2) ratio = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, ratio);
  Value* small = to_int(ratio);
  Value* is_large = any(compute(LessEqual, {real_like(dividend, 0x1p52), compute(Abs, dividend)}));
  return unless(is_large, Odds::Rare, small, [&] {
    return call_by_lane("lanes.quotient", {a, b},
                        [](Operations& routine, Operands lane) { return routine.quotient(lane[0], lane[1]); });
  });
}

}  // namespace oikos::jit
