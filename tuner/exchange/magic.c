#include "exchange/magic.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"

#define AT(offset, bytes) (offset), (bytes), sizeof(bytes) - 1

/* Any bytes can be values, so each row asks for enough of them to make an accident rare. */
static const struct signature {
    const char *format;
    size_t offset;
    const char *bytes;
    size_t length;
    char last; /* the file's last byte, or 0 for any */
} signatures[] = {
    {"a zip archive (as .npz and .pt are)", AT(0, "PK\3\4"), 0},
    {"a tar archive", AT(257, "ustar"), 0},
    {"a 7z archive", AT(0, "7z\xbc\xaf\x27\x1c"), 0},
    {"compressed with gzip", AT(0, "\x1f\x8b\x08\0"), 0},
    {"compressed with gzip", AT(0, "\x1f\x8b\x08\x04"), 0},
    {"compressed with gzip", AT(0, "\x1f\x8b\x08\x08"), 0},
    {"compressed with bzip2", AT(4, "1AY&SY"), 0},
    {"compressed with xz", AT(0, "\3757zXZ\0"), 0},
    {"compressed with zstd", AT(0, "\x28\xb5\x2f\xfd"), 0},
    {"compressed with lz4", AT(0, "\x04\x22\x4d\x18"), 0},
    {"a pickle", AT(0, "cnumpy."), 0},
    {"a pickle", AT(0, "\x80\2"), '.'},
    {"a pickle", AT(0, "\x80\3"), '.'},
    {"a pickle", AT(0, "\x80\4"), '.'},
    {"a pickle", AT(0, "\x80\5"), '.'},
    {"a PyTorch pickle", AT(0, "\x80\2\x8a\x0a\x6c\xfc"), 0},
    {"a safetensors file", AT(4, "\0\0\0\0{\""), 0},
    {"a GGUF file", AT(0, "GGUF"), 0},
    {"an HDF5 file", AT(0, "\x89HDF\r\n"), 0},
    {"an HDF5 file", AT(512, "\x89HDF\r\n"), 0},
    {"a netCDF file", AT(0, "CDF\1"), 0},
    {"a netCDF file", AT(0, "CDF\2"), 0},
    {"a MATLAB file", AT(0, "MATLAB "), 0},
    {"a FITS file", AT(0, "SIMPLE  ="), 0},
    {"a Parquet file", AT(0, "PAR1"), '1'},
    {"an Arrow file", AT(0, "ARROW1"), 0},
    {"a NumPy file", AT(0, "\x93NUMPY"), 0},
    {"an SQLite database", AT(0, "SQLite format 3"), 0},
    {"a PNG image", AT(0, "\x89PNG\r\n"), 0},
    {"a JPEG image", AT(0, "\xff\xd8\xff"), '\xd9'},
    {"a TIFF image", AT(0, "II*\0\x08\0\0\0"), 0},
    {"a WAV file", AT(8, "WAVEfmt "), 0},
    {"a Git LFS pointer", AT(0, "version https://git-lfs"), 0},
};

const char *magic_format(const char *lead, size_t length, char last) {
    for (const struct signature *s = signatures; s < signatures + LENGTH(signatures); s++)
        if (s->offset + s->length <= length && !memcmp(lead + s->offset, s->bytes, s->length) &&
            (!s->last || s->last == last))
            return s->format;
    return NULL;
}

/* Mostly ASCII, with no control character but white space. */
static bool is_printable(const char *text, size_t length) {
    size_t others = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = (unsigned char)text[i];
        if (c < ' ' && c != '\t' && c != '\n' && c != '\r')
            return false;
        others += c >= 0x7f;
    }
    return others <= length / 8;
}

/* Numbers and what separates them make up most of it, which leaves room for a heading. */
static bool lists_numbers(const char *text, size_t length) {
    enum { LONGEST_NUMBER = 40 };
    static const char separators[] = " \t\r\n,;[]\"";
    size_t in_numbers = 0, in_words = 0;
    for (const char *at = text; at += strspn(at, separators), *at;) {
        const size_t span = strcspn(at, separators);
        char *end = NULL;
        (void)strtod(at, &end);
        *(end == at + span && span <= LONGEST_NUMBER ? &in_numbers : &in_words) += span;
        at += span;
    }
    return in_numbers > 2 * in_words && in_numbers + in_words < length;
}

/* Floats of one magnitude can all be printable: 0.7f is "333?". But they seldom hold a line break,
 * or a space where the exponent is. */
static bool has_words(const char *text, size_t length, size_t value_bytes) {
    enum { SHORTEST = 32 };
    if (length < SHORTEST || !memcmp(text, text + value_bytes, length - value_bytes))
        return false;
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\n' || (text[i] == ' ' && (i + 1) % value_bytes == 0))
            return true;
    return false;
}

bool magic_is_text(const char *lead, size_t length, size_t value_bytes) {
    const bool utf16 = text_starts_with(lead, "\xff\xfe") || text_starts_with(lead, "\xfe\xff");
    struct text text = {0};
    for (size_t i = utf16 ? 2 : 0; i < length; i++)
        text_append(&text, lead + i, !utf16 || lead[i]);
    /* Words are fair input for a kernel that takes bytes. */
    const char *view = text_view(&text);
    const bool found = is_printable(view, text.length) &&
                       (lists_numbers(view, text.length) ||
                        (value_bytes > 1 && has_words(view, text.length, value_bytes)));
    text_free(&text);
    return found;
}
