// The operations of emitted code, on scalars and on vectors of OIKOS_LANES lanes. compiler/ir/ir.h says what each
// means.
//
// Vectors are the compiler's own where the target has registers that wide, and otherwise (or with OIKOS_PLAIN_LANES)
// arrays and loops that give the same bits. Every operation has a portable form, as a template. Where compilers make
// poor code of that, an overload for the instruction set comes first and is preferred.
#pragma once

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__) || __FLT_EVAL_METHOD__ == 2
#error "An Oikos model needs exact IEEE arithmetic: compile it without fast-math, and not for the x87."
#endif

// No multiply and add may be fused, from here to the end of the translation unit. Cold functions are lightly optimised,
// which compiles faster than not at all, as it leaves less code.
#if defined(__clang__)
#pragma clang fp contract(off) reassociate(off)
#define OIKOS_COLD [[gnu::noinline, gnu::cold]]
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-tree-vectorize")
#define OIKOS_COLD [[gnu::noinline, gnu::optimize("Og")]]
#else
#define OIKOS_COLD
#endif

#if !defined(__GNUC__) || defined(OIKOS_PLAIN_LANES)
#elif OIKOS_LANES == 8 && defined(__AVX512DQ__)
#define OIKOS_X86(name) _mm512_##name
#elif OIKOS_LANES == 4 && defined(__AVX2__)
#define OIKOS_X86(name) _mm256_##name
#elif OIKOS_LANES == 2 && defined(__SSE2__)
#define OIKOS_X86(name) _mm_##name
#elif OIKOS_LANES == 2
#define OIKOS_VECTOR_EXTENSIONS
#endif

#if defined(OIKOS_X86) && OIKOS_LANES == 2
#include <emmintrin.h>
#elif defined(OIKOS_X86)
// GCC 12 warns of the undefined vectors in its own header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

// <cmath> takes longer to read than a small model takes to compile.
#ifdef __GNUC__
#define OIKOS_MATH(name) __builtin_##name
#else
#include <cmath>
#define OIKOS_MATH(name) std::name
#endif

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "runtime/core/descriptor.h"

namespace oikos::lanes {
namespace {  // Models of different widths can share a program.

using std::bit_cast;

constexpr int width = OIKOS_LANES;

using Bool = bool;
using Int = std::uint64_t;  // So that it wraps.
using Real = double;
using Pointer = void*;

using U8 = std::uint8_t;
using I32 = std::int32_t;
using I64 = std::int64_t;
using F64 = double;

// ---- Scalars

template <class Element>
Element* at(Pointer base, Int index) {
  return static_cast<Element*>(base) + I64(index);
}
/// Gives the address back, and starts to fetch what lies that many bytes on.
template <int ahead, class Element>
const Element* fetching(const Element* address) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + ahead));
#endif
  return address;
}
template <class T>
T read(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}
template <class T>
void write(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

inline I64 with_sign(Int a) { return I64(a); }
inline Real with_sign(Real a) { return a; }
inline Real abs(Real a) { return OIKOS_MATH(fabs)(a); }
inline Real sqrt(Real a) { return OIKOS_MATH(sqrt)(a); }
inline Real floor(Real a) { return OIKOS_MATH(floor)(a); }
inline Real to_real(Int a) { return Real(I64(a)); }
inline Int to_int(Real a) { return Int(I64(a)); }
inline Int quotient(Int a, Int b) { return Int(I64(a) / I64(b)); }
template <class T>
T select(Bool condition, T a, T b) {
  return condition ? a : b;
}
#ifdef __GNUC__
inline Bool multiply_overflows(Int a, Int b) {
  I64 product = 0;
  return __builtin_mul_overflow(I64(a), I64(b), &product);
}
#endif
inline Int service(rt::Worker* worker, int which, Bool condition, Int a, Int b, Int c) {
  return condition ? Int(worker->call(worker, which, I64(a), I64(b), I64(c))) : 0;
}

// ---- Vectors

template <class V, class F, int... lane>
V by_lane(F make, std::integer_sequence<int, lane...>) {
  return V{make(lane)...};
}
template <class V, class F>
V by_lane(F make) {
  return by_lane<V>(make, std::make_integer_sequence<int, width>());
}

#if defined(OIKOS_X86) || defined(OIKOS_VECTOR_EXTENSIONS)
using Reals [[gnu::vector_size(8 * width)]] = Real;
using Ints [[gnu::vector_size(8 * width)]] = Int;
using SignedInts [[gnu::vector_size(8 * width)]] = long long;
#else
template <class T>
struct Vector {
  T lanes[width];

  T operator[](Int lane) const { return lanes[lane]; }
  Vector operator-() const {
    return by_lane<Vector>([&](int i) { return -lanes[i]; });
  }
  Vector operator~() const {
    return by_lane<Vector>([&](int i) { return ~lanes[i]; });
  }
#define OIKOS_OPERATOR(op, Lane, lane)                                           \
  Vector<Lane> operator op(const Vector & b) const {                             \
    return by_lane<Vector<Lane>>([&](int i) { return lane(lanes[i] op b[i]); }); \
  }
  // clang-format off
  OIKOS_OPERATOR(+, T, T) OIKOS_OPERATOR(-, T, T) OIKOS_OPERATOR(*, T, T) OIKOS_OPERATOR(/, T, T)
  OIKOS_OPERATOR(&, T, T) OIKOS_OPERATOR(|, T, T) OIKOS_OPERATOR(^, T, T)
  OIKOS_OPERATOR(<<, T, T) OIKOS_OPERATOR(>>, T, T)
  OIKOS_OPERATOR(==, Int, 0 - Int) OIKOS_OPERATOR(!=, Int, 0 - Int)
  OIKOS_OPERATOR(<, Int, 0 - Int) OIKOS_OPERATOR(<=, Int, 0 - Int)
};
// clang-format on
using Reals = Vector<Real>;
using Ints = Vector<Int>;
using SignedInts = Vector<I64>;
#endif

inline Reals splat(Real a) {
  return by_lane<Reals>([a](int) { return a; });
}
inline Ints splat(Int a) {
  return by_lane<Ints>([a](int) { return a; });
}
inline Ints iota() {
  return by_lane<Ints>([](int i) { return Int(i); });
}
inline SignedInts with_sign(Ints a) { return bit_cast<SignedInts>(a); }
inline Reals with_sign(Reals a) { return a; }
inline Reals abs(Reals a) { return bit_cast<Reals>(bit_cast<Ints>(a) & splat(~Int{0} >> 1)); }

// ---- Bools: a bit for each lane with GCC's AVX-512, and otherwise an int of all zeros or all ones
//
// Clang narrows those to bits by itself. Given a byte, clang 19 can move logic between it and its lanes for ever.

#if defined(OIKOS_X86) && OIKOS_LANES == 8 && !defined(__clang__)
using Bools = __mmask8;

inline Bools splat(Bool a) { return a ? 0xff : 0; }
inline unsigned lane_bits(Bools a) { return a; }
inline Bool first(Bools a) { return (a & 1) != 0; }
inline Reals select(Bools mask, Reals a, Reals b) { return _mm512_mask_blend_pd(mask, b, a); }
inline Ints select(Bools mask, Ints a, Ints b) { return Ints(_mm512_mask_blend_epi64(mask, __m512i(b), __m512i(a))); }
inline Bools select(Bools mask, Bools a, Bools b) { return (mask & a) | (~mask & b); }
inline Bools equal(Reals a, Reals b) { return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ); }
inline Bools not_equal(Reals a, Reals b) { return _mm512_cmp_pd_mask(a, b, _CMP_NEQ_UQ); }
inline Bools less(Reals a, Reals b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
inline Bools less_equal(Reals a, Reals b) { return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ); }
inline Bools equal(Ints a, Ints b) { return _mm512_cmpeq_epi64_mask(__m512i(a), __m512i(b)); }
inline Bools not_equal(Ints a, Ints b) { return _mm512_cmpneq_epi64_mask(__m512i(a), __m512i(b)); }
inline Bools less(Ints a, Ints b) { return _mm512_cmplt_epi64_mask(__m512i(a), __m512i(b)); }
inline Bools less_equal(Ints a, Ints b) { return _mm512_cmple_epi64_mask(__m512i(a), __m512i(b)); }
#else
using Bools = Ints;

inline Bools splat(Bool a) { return splat(0 - Int{a}); }
inline unsigned lane_bits(Bools a) {
#if defined(OIKOS_X86) && OIKOS_LANES == 8
  return _mm512_movepi64_mask(__m512i(a));
#elif defined(OIKOS_X86)
  return OIKOS_X86(movemask_pd)(Reals(a));
#else
  unsigned bits = 0;
  for (int i = 0; i < width; ++i) bits |= unsigned(a[i] & 1) << i;
  return bits;
#endif
}
template <class V>
V select(Bools mask, V a, V b) {
#if defined(OIKOS_X86) && OIKOS_LANES == 8
  return SignedInts(mask) < 0 ? a : b;
#elif defined(OIKOS_X86) && OIKOS_LANES == 4
  return V(_mm256_blendv_pd(Reals(b), Reals(a), Reals(mask)));
#else
  return bit_cast<V>((mask & bit_cast<Ints>(a)) | (~mask & bit_cast<Ints>(b)));
#endif
}
#endif

inline Bool any(Bools a) { return lane_bits(a) != 0; }

// ---- x86

#ifdef OIKOS_X86
inline Reals sqrt(Reals a) { return OIKOS_X86(sqrt_pd)(a); }
inline Reals min(Reals a, Reals b) { return OIKOS_X86(min_pd)(a, b); }
inline Reals max(Reals a, Reals b) { return OIKOS_X86(max_pd)(a, b); }
#endif

#if defined(OIKOS_X86) && OIKOS_LANES == 8
inline Reals floor(Reals a) { return _mm512_floor_pd(a); }
inline Reals to_real(Ints a) { return _mm512_cvtepi64_pd(__m512i(a)); }
inline Ints to_int(Reals a) { return Ints(_mm512_cvttpd_epi64(a)); }
inline Ints whole_part(Reals a) { return to_int(a); }
inline Reals permute(Reals table, Ints indices) { return _mm512_permutexvar_pd(__m512i(indices), table); }
inline Ints load(const U8* from) { return Ints(_mm512_cvtepu8_epi64(_mm_loadu_si64(from))); }
inline Ints load(const I32* from) { return Ints(_mm512_cvtepi32_epi64(read<__m256i>(from))); }
inline Reals gather(const F64* from, Ints indices) { return _mm512_i64gather_pd(__m512i(indices), from, 8); }
inline Ints gather(const I64* from, Ints indices) { return Ints(_mm512_i64gather_epi64(__m512i(indices), from, 8)); }
inline Ints gather(const I32* from, Ints indices) {
  return Ints(_mm512_cvtepi32_epi64(_mm512_i64gather_epi32(__m512i(indices), from, 4)));
}
inline __mmask8 below(Int count) { return (1U << count) - 1; }
inline void store(U8* to, Ints a, Int count) { _mm512_mask_cvtepi64_storeu_epi8(to, below(count), __m512i(a)); }
inline void store(I32* to, Ints a, Int count) { _mm512_mask_cvtepi64_storeu_epi32(to, below(count), __m512i(a)); }
inline void store(I64* to, Ints a, Int count) { _mm512_mask_storeu_epi64(to, below(count), __m512i(a)); }
inline void store(F64* to, Reals a, Int count) { _mm512_mask_storeu_pd(to, below(count), a); }
inline void store(U8* to, Ints a) { _mm_storeu_si64(to, _mm512_cvtepi64_epi8(__m512i(a))); }
inline void store(I32* to, Ints a) { write(to, _mm512_cvtepi64_epi32(__m512i(a))); }

#elif defined(OIKOS_X86) && OIKOS_LANES == 4
inline Reals floor(Reals a) { return _mm256_floor_pd(a); }
// AVX2 cannot convert 64-bit lanes. Each half of the int goes through the low bits of a large real instead.
inline Reals to_real(Ints a) {
  const Reals high = Reals((a >> 32) ^ bit_cast<Int>(0x1p84 + 0x1p63)) - (0x1p84 + 0x1p63 + 0x1p52);
  return high + Reals((a & 0xffff'ffff) | bit_cast<Int>(0x1p52));
}
inline Ints to_int(Reals a) {
  const Reals high = a + 0x1.8p84;
  return (Ints(high) << 32) + (Ints(a - (high - 0x1.8p84) + 0x1.8p52) - bit_cast<Int>(0x1.8p52));
}
inline Ints whole_part(Reals a) { return to_int(_mm256_round_pd(a, _MM_FROUND_TRUNC)); }
// It permutes only 32-bit lanes. With the table's low halves first, index i becomes i and i + 4.
inline Reals permute(Reals table, Ints indices) {
  const __m256 halves = _mm256_permutevar8x32_ps(__m256(table), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
  return Reals(
      _mm256_permutevar8x32_ps(halves, __m256i(Ints(_mm256_shuffle_epi32(__m256i(indices), 0xa0)) | Int{4} << 32)));
}
inline Ints load(const U8* from) { return Ints(_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(read<I32>(from)))); }
inline Ints load(const I32* from) { return Ints(_mm256_cvtepi32_epi64(read<__m128i>(from))); }
inline __m256i below(Int count) { return __m256i(with_sign(iota()) < with_sign(splat(count))); }
inline __m128i low_halves(Ints a) {
  return _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(__m256i(a), _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)));
}
inline void store(I32* to, Ints a, Int count) {
  _mm_maskstore_epi32(to, low_halves(Ints(below(count))), low_halves(a));
}
inline void store(I64* to, Ints a, Int count) {
  _mm256_maskstore_pd(reinterpret_cast<F64*>(to), below(count), Reals(a));
}
inline void store(F64* to, Reals a, Int count) { _mm256_maskstore_pd(to, below(count), a); }
inline void store(I32* to, Ints a) { write(to, low_halves(a)); }
inline void store(U8* to, Ints a) {
  write(to, _mm_cvtsi128_si32(_mm_shuffle_epi8(low_halves(a), _mm_cvtsi32_si128(0x0c080400))));
}
// Clang would narrow these to four bits, and widen them again for each use.
inline Bools opaque(SignedInts mask) {
  asm("" : "+x"(mask));
  return Bools(mask);
}
inline Bools equal(Ints a, Ints b) { return opaque(a == b); }
inline Bools less(Ints a, Ints b) { return opaque(with_sign(a) < with_sign(b)); }
inline Bools less(Reals a, Reals b) { return opaque(a < b); }
inline Bools less_equal(Reals a, Reals b) { return opaque(a <= b); }
inline Bools not_equal(Ints a, Ints b) { return ~equal(a, b); }
inline Bools less_equal(Ints a, Ints b) { return ~less(b, a); }

#elif defined(OIKOS_X86)
// SSE2 cannot round, except by adding a real that has no room for a fraction.
inline Reals floor(Reals a) {
  const Reals nearest = Reals(Ints(abs(a) + 0x1p52 - 0x1p52) | (Ints(a) & Int{1} << 63));
  return abs(a) < 0x1p52 ? nearest - Reals(Ints(a < nearest) & bit_cast<Int>(1.0)) : a;
}
inline Reals permute(Reals table, Ints indices) { return select(0 - indices, splat(table[1]), splat(table[0])); }
#endif

// ---- Portable forms

/// `Scalar` when T is a scalar, and otherwise `Vector`.
template <class T, class Scalar, class Vector>
using Like = std::conditional_t<std::is_scalar_v<T>, Scalar, Vector>;
/// The vector that such elements are loaded into.
template <class Element>
using VectorOf = std::conditional_t<std::is_same_v<Element, F64>, Reals, Ints>;
template <class Element>
using LaneOf = std::conditional_t<std::is_same_v<Element, F64>, Real, Int>;

template <class T>
auto equal(T a, T b) {
  return Like<T, Bool, Bools>(a == b);
}
template <class T>
auto not_equal(T a, T b) {
  return Like<T, Bool, Bools>(a != b);
}
template <class T>
auto less(T a, T b) {
  return Like<T, Bool, Bools>(with_sign(a) < with_sign(b));
}
template <class T>
auto less_equal(T a, T b) {
  return Like<T, Bool, Bools>(with_sign(a) <= with_sign(b));
}
template <class T>
T min(T a, T b) {
  return select(less(a, b), a, b);
}
template <class T>
T max(T a, T b) {
  return select(less(b, a), a, b);
}

/// A constant with the lanes of T.
template <class T, class Scalar>
auto constant_for(Scalar value) {
  if constexpr (std::is_scalar_v<T>) {
    return value;
  } else {
    return splat(value);
  }
}
template <class T>
T shift_left(T a, T count) {
  return a << (count & constant_for<T>(Int{63}));
}
template <class T>
T shift_right(T a, T count) {
  return a >> (count & constant_for<T>(Int{63}));
}
template <class T>
T shift_right_signed(T a, T count) {
  return bit_cast<T>(with_sign(a) >> with_sign(count & constant_for<T>(Int{63})));
}

template <class V>
V sqrt(V a) {
  return by_lane<V>([&](int i) { return sqrt(a[i]); });
}
template <class V>
V floor(V a) {
  return by_lane<V>([&](int i) { return floor(a[i]); });
}
template <class V>
Reals to_real(V a) {
  return by_lane<Reals>([&](int i) { return to_real(a[i]); });
}
template <class V>
Ints to_int(V a) {
  return by_lane<Ints>([&](int i) { return to_int(a[i]); });
}

// A product that wraps is a multiple of 2^64 from the true one, which is far more than reals err by.
template <class T>
auto multiply_overflows(T a, T b) {
  return less(constant_for<T>(0x1p63), abs(to_real(a) * to_real(b) - to_real(a * b)));
}
template <class V>
V quotient(V a, V b) {
#if defined(OIKOS_X86) && OIKOS_LANES > 2
  // The quotient of reals has the right whole part while the dividend is within 2^52.
  const Reals dividend = to_real(a);
  if (!any(less_equal(splat(0x1p52), abs(dividend)))) [[likely]] {
    return whole_part(dividend / to_real(b));
  }
#endif
  return by_lane<V>([&](int i) { return quotient(a[i], b[i]); });
}
template <class T>
T remainder(T a, T b) {
  return a - quotient(a, b) * b;
}

template <class V>
auto first(V a) {
  return a[0];
}
template <int distance, class V>
V swap(V a) {
  if constexpr (std::is_scalar_v<V>) {
    return not_equal(swap<distance>(select(a, splat(Int{1}), Ints{})), Ints{});
  } else {
    return by_lane<V>([&](int i) { return a[i ^ distance]; });
  }
}
template <class V>
V permute(V table, Ints indices) {
#ifdef OIKOS_X86
  return V(permute(Reals(table), indices));
#else
  return by_lane<V>([&](int i) { return table[indices[i]]; });
#endif
}

template <class Element>
VectorOf<Element> gather(const Element* from, Ints indices) {
  return by_lane<VectorOf<Element>>([&](int i) { return LaneOf<Element>(read<Element>(from + I64(indices[i]))); });
}
template <class Element>
VectorOf<Element> load(const Element* from) {
  if constexpr (sizeof(Element) == sizeof(Int)) {
    return read<VectorOf<Element>>(from);
  } else {
    return by_lane<Ints>([&](int i) { return Int(read<Element>(from + i)); });
  }
}
template <class Element>
void store(Element* to, VectorOf<Element> a, Int count) {
  for (int i = 0; i < width; ++i) {
    if (Int(i) < count) write(to + i, Element(a[i]));
  }
}
template <class Element>
void store(Element* to, VectorOf<Element> a) {
  if constexpr (sizeof(Element) == sizeof(Int)) {
    write(to, a);
  } else {
    store(to, a, width);
  }
}

// Every guarded value calls this, so it is kept out of line.
[[gnu::noinline]] inline Ints service(rt::Worker* worker, int which, Bools condition, Ints a, Ints b, Ints c) {
  const unsigned bits = lane_bits(condition);
  Int results[width];
  for (int i = 0; i < width; ++i) results[i] = service(worker, which, (bits >> i & 1) != 0, a[i], b[i], c[i]);
  return bit_cast<Ints>(results);
}

}  // namespace
}  // namespace oikos::lanes
