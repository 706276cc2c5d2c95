
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/jit/operations.h"

namespace oikos::jit {

using llvm::Value;

llvm::Type* Operations::type(ir::Type type) const {
  if (type.scalar == ir::Scalar::Void) return builder_.getVoidTy();
  if (type.scalar == ir::Scalar::Pointer) return builder_.getPtrTy();
  const bool is_flag = type.scalar == ir::Scalar::Bool && (type.lanes == 1 || vectors_ == Vectors::Avx512);
  llvm::Type* lane = type.scalar == ir::Scalar::Real ? builder_.getDoubleTy() : builder_.getIntNTy(is_flag ? 1 : 64);
  return type.lanes == 1 ? lane : llvm::FixedVectorType::get(lane, type.lanes);
}

llvm::Type* Operations::with_lanes_of(Value* value, llvm::Type* scalar) const {
  return value->getType()->isVectorTy() ? llvm::FixedVectorType::get(scalar, width_) : scalar;
}

Value* Operations::to_bools(Value* flags) {
  if (!flags->getType()->isVectorTy() || vectors_ == Vectors::Avx512) return flags;
  return builder_.CreateSExt(flags, with_lanes_of(flags, builder_.getInt64Ty()));
}

Value* Operations::to_flags(Value* bools) {
  return bools->getType()->isIntOrIntVectorTy(1) ? bools : builder_.CreateIsNeg(bools);
}

Value* Operations::splat(Value* scalar) {
  if (width_ == 1) return scalar;
  if (scalar->getType()->isIntegerTy(1) && vectors_ != Vectors::Avx512) {
    scalar = builder_.CreateSExt(scalar, builder_.getInt64Ty());
  }
  return builder_.CreateVectorSplat(width_, scalar);
}

Value* Operations::iota() {
  llvm::SmallVector<Value*> lanes;
  for (int lane = 0; lane < width_; ++lane) lanes.push_back(builder_.getInt64(lane));
  return pack(lanes);
}

Value* Operations::pack(Operands lanes) {
  if (width_ == 1) return lanes[0];
  Value* vector = llvm::PoisonValue::get(llvm::FixedVectorType::get(lanes[0]->getType(), width_));
  for (int lane = 0; lane < width_; ++lane) vector = builder_.CreateInsertElement(vector, lanes[lane], lane);
  return vector;
}

Value* Operations::permute(Value* table, Value* indices) {
  if (width_ == 1) return table;
  if (vectors_ == Vectors::Avx512 && width_ >= 4) {
    const auto id =
        width_ == 8 ? llvm::Intrinsic::x86_avx512_permvar_df_512 : llvm::Intrinsic::x86_avx512_permvar_df_256;
    llvm::Type* reals = with_lanes_of(table, builder_.getDoubleTy());
    return builder_.CreateBitCast(builder_.CreateIntrinsic(reals, id, {builder_.CreateBitCast(table, reals), indices}),
                                  table->getType());
  }
  if (vectors_ == Vectors::Avx2 && width_ == 4) {
    // AVX2 permutes only 32-bit lanes. With the table's low halves first, index i becomes i and i + 4.
    llvm::Type* halves = llvm::FixedVectorType::get(builder_.getInt32Ty(), 8);
    const auto shuffled = [&](Value* vector, llvm::ArrayRef<int> order) {
      const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
      // Beside its definition, a table is shuffled outside the loops that it is outside.
      auto* made = llvm::dyn_cast<llvm::Instruction>(vector);
      if (made != nullptr && made->getParent() != builder_.GetInsertBlock())
        builder_.SetInsertPoint(*made->getInsertionPointAfterDef());
      return builder_.CreateShuffleVector(builder_.CreateBitCast(vector, halves), order);
    };
    Value* offsets = builder_.CreateBitCast(splat(builder_.getInt64(std::uint64_t{4} << 32)), halves);
    Value* pairs = builder_.CreateOr(shuffled(indices, {0, 0, 2, 2, 4, 4, 6, 6}), offsets);
    Value* result = builder_.CreateIntrinsic(halves, llvm::Intrinsic::x86_avx2_permd,
                                             {shuffled(table, {0, 2, 4, 6, 1, 3, 5, 7}), pairs});
    return builder_.CreateBitCast(result, table->getType());
  }
  llvm::SmallVector<Value*> lanes;
  for (int lane = 0; lane < width_; ++lane) {
    lanes.push_back(builder_.CreateExtractElement(table, builder_.CreateExtractElement(indices, lane)));
  }
  return pack(lanes);
}

Value* Operations::swap(Value* vector, int distance) {
  if (width_ == 1) return vector;
  llvm::SmallVector<int> sources;
  for (int lane = 0; lane < width_; ++lane) sources.push_back(lane ^ distance);
  return builder_.CreateShuffleVector(vector, sources);
}

Value* Operations::first(Value* vector, llvm::Type* result) {
  if (width_ == 1) return vector;
  return builder_.CreateTrunc(builder_.CreateExtractElement(vector, std::uint64_t{0}), result);
}

Value* Operations::any(Value* bools) {
  if (width_ == 1) return bools;
  return builder_.CreateIsNotNull(builder_.CreateBitCast(to_flags(bools), builder_.getIntNTy(width_)));
}

llvm::Type* Operations::stored_type(rt::Element element) const {
  if (element == rt::Element::U8) return builder_.getInt8Ty();
  if (element == rt::Element::I32) return builder_.getInt32Ty();
  return element == rt::Element::I64 ? builder_.getInt64Ty() : builder_.getDoubleTy();
}

void Operations::prefetch(rt::Element element, Operands operands, std::int64_t ahead) {
  Value* address = builder_.CreateGEP(stored_type(element), operands[0], operands[1]);
  // For reading, into the nearest cache, of data.
  builder_.CreateIntrinsic(llvm::Intrinsic::prefetch, {address->getType()},
                           {builder_.CreateConstGEP1_64(builder_.getInt8Ty(), address, ahead), builder_.getInt32(0),
                            builder_.getInt32(3), builder_.getInt32(1)});
}

Value* Operations::load(llvm::Type* result, rt::Element element, Value* pointer, Value* index) {
  llvm::Type* stored = stored_type(element);
  const llvm::Align alignment(stored->getScalarSizeInBits() / 8);
  const bool widens = alignment < sizeof(std::int64_t);
  if (index->getType()->isVectorTy() && vectors_ != Vectors::Avx512) {
    // Gathers at the same indices then take them out of the vector only once. LLVM would take out each one's addresses.
    Value* lanes = llvm::PoisonValue::get(result);
    for (int lane = 0; lane < width_; ++lane) {
      Value* one = load(result->getScalarType(), element, pointer, builder_.CreateExtractElement(index, lane));
      lanes = builder_.CreateInsertElement(lanes, one, lane);
    }
    return lanes;
  }
  llvm::Type* loaded = widens ? result->getWithNewType(stored) : result;
  Value* address = builder_.CreateGEP(stored, pointer, index);
  Value* value = index->getType()->isVectorTy()
                     ? static_cast<Value*>(builder_.CreateMaskedGather(loaded, address, alignment))
                     : builder_.CreateAlignedLoad(loaded, address, alignment);
  return widens ? builder_.CreateIntCast(value, result, element == rt::Element::I32) : value;
}

Value* Operations::store(rt::Element element, Operands operands) {
  llvm::Type* stored = stored_type(element);
  const llvm::Align alignment(stored->getScalarSizeInBits() / 8);
  Value* address = builder_.CreateGEP(stored, operands[0], operands[1]);
  Value* value = operands[2];
  if (alignment < sizeof(std::int64_t)) value = builder_.CreateTrunc(value, with_lanes_of(value, stored));
  if (operands.size() == 3 || !value->getType()->isVectorTy()) {
    return builder_.CreateAlignedStore(value, address, alignment);
  }
  Value* lanes = iota();
  return builder_.CreateMaskedStore(value, address, alignment, builder_.CreateICmpSLT(lanes, splat(operands[3])));
}

}  // namespace oikos::jit
