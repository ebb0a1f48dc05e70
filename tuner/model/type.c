#include "model/type.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct type types[] = {
    {"f16", "float16|half|__half|fp16", TYPE_FLOAT, 2, "gt::f16", "float", "f32", 2e-3, "__half",
     "__half", "cuda_fp16.h"},
    {"bf16", "bfloat16|__nv_bfloat16", TYPE_BFLOAT, 2, "gt::bf16", "float", "f32", 1.6e-2,
     "__nv_bfloat16", "__nv_bfloat16", "cuda_bf16.h"},
    {"f32", "float32|float|fp32|single", TYPE_FLOAT, 4, "float", "float", "f64", 5e-5, "float",
     "float", NULL},
    {"f64", "float64|double|fp64", TYPE_FLOAT, 8, "double", "double", "f64", 1e-11, "double",
     "double", NULL},
    {"i8", "int8|int8_t|char|signed char", TYPE_SIGNED, 1, "int8_t", "int8_t", "i32", 0, "int8_t",
     "char", NULL},
    {"i16", "int16|int16_t|short", TYPE_SIGNED, 2, "int16_t", "int16_t", "i32", 0, "int16_t",
     "short", NULL},
    {"i32", "int32|int32_t|int", TYPE_SIGNED, 4, "int32_t", "int32_t", "i64", 0, "int32_t", "int",
     NULL},
    {"i64", "int64|int64_t|long|long long|longlong", TYPE_SIGNED, 8, "int64_t", "int64_t", "i64", 0,
     "int64_t", "longlong", NULL},
    {"u8", "uint8|uint8_t|uchar|unsigned char|byte", TYPE_UNSIGNED, 1, "uint8_t", "uint8_t", "u32",
     0, "uint8_t", "uchar", NULL},
    {"u16", "uint16|uint16_t|ushort|unsigned short", TYPE_UNSIGNED, 2, "uint16_t", "uint16_t",
     "u32", 0, "uint16_t", "ushort", NULL},
    {"u32", "uint32|uint32_t|uint|unsigned|unsigned int", TYPE_UNSIGNED, 4, "uint32_t", "uint32_t",
     "u64", 0, "uint32_t", "uint", NULL},
    {"u64", "uint64|uint64_t|ulong|ulonglong|unsigned long|unsigned long long|size_t",
     TYPE_UNSIGNED, 8, "uint64_t", "uint64_t", "u64", 0, "uint64_t", "ulonglong", NULL},
};

static const struct type *find_spelling(const char *spelling, size_t length) {
    for (size_t i = 0; i < LENGTH(types); i++) {
        if (strlen(types[i].name) == length && strncasecmp(types[i].name, spelling, length) == 0)
            return &types[i];
        for (const char *alias = types[i].aliases; *alias; alias += *alias == '|') {
            const size_t span = strcspn(alias, "|");
            if (span == length && strncasecmp(alias, spelling, length) == 0)
                return &types[i];
            alias += span;
        }
    }
    return NULL;
}

const struct type *type_named(const char *name) {
    return find_spelling(name, strlen(name));
}

/* f32x4, or CUDA's float4. "f32" itself must not read as two of "f3". */
static const struct type *find_vector(const char *spelling, int *lanes) {
    const size_t length = strlen(spelling);
    if (length < 4 || spelling[length - 1] < '2' || spelling[length - 1] > '4' ||
        isdigit((unsigned char)spelling[length - 2]))
        return NULL;
    *lanes = spelling[length - 1] - '0';
    return find_spelling(spelling, length - 1 - (spelling[length - 2] == 'x'));
}

bool type_parse(const char *spelling, const struct type **type, int *lanes, gt_error *err) {
    *lanes = 1;
    if ((*type = type_named(spelling)) || (*type = find_vector(spelling, lanes)))
        return true;
    struct text names = {0};
    for (size_t i = 0; i < LENGTH(types); i++)
        text_join(&names, ", ", types[i].name);
    error_set(err, ERROR_BAD_INPUT, "unknown type '%s'; choose from %s", spelling, names.data);
    text_free(&names);
    return false;
}

/* The two 16-bit floats differ only in where the exponent ends. */
static int fraction_bits(const struct type *type) {
    return type->class == TYPE_BFLOAT ? 7 : 10;
}

static uint16_t encode_half(double real, int bits) {
    const int bias = (1 << (14 - bits)) - 1, infinity = (2 * bias + 1) << bits;
    const int sign = signbit(real) ? 0x8000 : 0;
    if (isnan(real))
        return 0x7fff;
    if (real == 0 || isinf(real))
        return (uint16_t)(sign | (real == 0 ? 0 : infinity));
    const int exponent = MAX(ilogb(real), 1 - bias);
    /* The leading one, and a carry out of rounding, add to the exponent field by themselves. */
    const int magnitude =
        ((exponent + bias - 1) << bits) + (int)nearbyint(ldexp(fabs(real), bits - exponent));
    return (uint16_t)(sign | MIN(magnitude, infinity));
}

static double decode_half(uint16_t half, int bits) {
    const int bias = (1 << (14 - bits)) - 1;
    const int exponent = (half & 0x7fff) >> bits, fraction = half & ((1 << bits) - 1);
    double real = ldexp(fraction + (exponent ? 1 << bits : 0), MAX(exponent, 1) - bias - bits);
    if (exponent == 2 * bias + 1)
        real = fraction ? NAN : INFINITY;
    return half & 0x8000 ? -real : real;
}

static bool encode_integer(const struct type *type, struct value value, void *bytes) {
    if (value.kind == VALUE_REAL) {
        if (type->class == TYPE_UNSIGNED && value.real >= 0x1p63 && value.real < 0x1p64)
            value.real -= 0x1p64; /* the same bits */
        if (value.real != floor(value.real) || value.real >= 0x1p63 || value.real < -0x1p63)
            return false;
        value.integer = (int64_t)value.real;
    }
    memcpy(bytes, &value.integer, (size_t)type->bytes); /* CUDA hosts are little-endian */
    return type_decode(type, bytes).integer == value.integer;
}

bool type_encode(const struct type *type, struct value value, void *bytes) {
    if (value.kind == VALUE_TEXT)
        return false;
    if (!type_is_float(type))
        return encode_integer(type, value, bytes);
    if (type->bytes == 2)
        memcpy(bytes, &(uint16_t){encode_half(value.real, fraction_bits(type))}, 2);
    else if (type->bytes == 4)
        memcpy(bytes, &(float){(float)value.real}, 4);
    else
        memcpy(bytes, &value.real, 8);
    return !isfinite(value.real) || isfinite(type_decode(type, bytes).real);
}

struct value type_decode(const struct type *type, const void *bytes) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } raw = {0};
    memcpy(&raw, bytes, (size_t)type->bytes);
    const int spare = 64 - 8 * type->bytes;
    if (type->class == TYPE_SIGNED)
        return value_integer((int64_t)(raw.bits << spare) >> spare);
    if (type->class == TYPE_UNSIGNED)
        return value_integer((int64_t)raw.bits); /* a u64 wraps, as Lua's integers do */
    if (type->bytes == 2)
        return value_real(decode_half((uint16_t)raw.bits, fraction_bits(type)));
    return value_real(type->bytes == 4 ? raw.f32 : raw.f64);
}
