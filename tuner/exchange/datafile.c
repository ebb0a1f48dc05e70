#include "exchange/datafile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "exchange/magic.h"

static const char *header_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static bool dtype_fits(const char *dtype, const struct type *type) {
    return strlen(dtype) >= 3 && strchr("<|=", dtype[0]) && strchr(type->npy, dtype[1]) &&
           text_equal(dtype + 2, label_format("%d", type->bytes).text);
}

static bool is_complex_of(const char *dtype, const struct type *type) {
    return type_is_float(type) && !type->part && type->bytes >= 4 && dtype[0] &&
           strchr("<=", dtype[0]) &&
           text_equal(dtype + 1, label_format("c%d", 2 * type->bytes).text);
}

static bool read_shape(const char *shape, double *count, int *long_axes) {
    *count = 1;
    if (*shape++ != '(')
        return false;
    for (char *end = NULL; shape += strspn(shape, ", L"), *shape != ')'; shape = end) {
        const long long length = strtoll(shape, &end, 10);
        if (end == shape || length < 0)
            return false;
        *count *= (double)length;
        *long_axes += length > 1;
    }
    return true;
}

static bool check_header(struct datafile *data, const char *header, gt_error *err) {
    const char *descr = header_value(header, "'descr'");
    const struct label dtype =
        label_format("%.*s", *descr ? (int)strcspn(descr + 1, "'\"") : 0, *descr ? descr + 1 : "");
    double count = 0;
    int long_axes = 0;
    if (!read_shape(header_value(header, "'shape'"), &count, &long_axes))
        return gt_fail(err, "%s has a damaged .npy header", data->path);
    data->in_pairs = is_complex_of(dtype.text, data->type);
    count *= data->in_pairs ? 2 : 1;
    if (!data->in_pairs && !dtype_fits(dtype.text, data->type))
        return gt_fail(err,
                       "%s holds values of dtype '%s', but the script says %s; convert it "
                       "with astype()",
                       data->path, dtype.text, data->type->name);
    if (long_axes > 1 && text_starts_with(header_value(header, "'fortran_order'"), "True"))
        return gt_fail(err, "%s is in Fortran order; save numpy.ascontiguousarray() of it",
                       data->path);
    if (count > (double)data->count)
        return gt_fail(err, "%s is cut short: it has %lld of its %.0f values", data->path,
                       (long long)data->count, count);
    data->count = (int64_t)count;
    return true;
}

static bool open_npy(struct datafile *data, const char *lead, int64_t bytes, gt_error *err) {
    uint32_t length = 0;
    const size_t length_bytes = lead[6] == 1 ? 2 : 4;
    memcpy(&length, lead + 8, length_bytes);
    data->start = 8 + (int64_t)length_bytes + length;
    if (length > (1 << 20) || data->start > bytes)
        return gt_fail(err, "%s has a damaged .npy header", data->path);
    data->count = (bytes - data->start) / data->type->bytes;
    char *header = mem_alloc(length + 1, 1);
    fseeko(data->file, data->start - length, SEEK_SET);
    header[fread(header, 1, length, data->file)] = '\0';
    const bool ok = check_header(data, header, err);
    free(header);
    return ok;
}

static bool open_raw(struct datafile *data, const char *lead, size_t length, int64_t bytes,
                     gt_error *err) {
    const int last = fseeko(data->file, -1, SEEK_END) == 0 ? fgetc(data->file) : 0;
    const char *format = magic_format(lead, length, (char)last);
    if (!format && magic_is_text(lead, length, (size_t)data->type->bytes))
        format = "text";
    if (format)
        return gt_fail(err,
                       "%s is %s, not a .npy file or raw values; load it and write the "
                       "array with numpy.save()",
                       data->path, format);
    data->count = bytes / data->type->bytes;
    return bytes % data->type->bytes == 0 ||
           gt_fail(err, "%s has %lld bytes, which is no whole number of %s values", data->path,
                   (long long)bytes, data->type->name);
}

bool datafile_open(struct datafile *data, const char *path, const struct type *type,
                   gt_error *err) {
    *data = (struct datafile){.path = path, .type = type};
    struct stat status; /* first, since opening a pipe would wait */
    if (stat(path, &status) != 0)
        return gt_fail(err, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return gt_fail(err, "%s is %s, not a plain file", path,
                       S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    if (!file_open(path, &data->file, err))
        return false;
    char lead[4096] = "";
    const size_t length = fread(lead, 1, sizeof lead - 1, data->file);
    if (ferror(data->file))
        return gt_fail(err, "cannot read %s: %s", path, strerror(errno));
    return (text_starts_with(lead, "\x93NUMPY")
                ? open_npy(data, lead, status.st_size, err)
                : open_raw(data, lead, length, status.st_size, err)) &&
           (data->count > 0 || gt_fail(err, "%s holds no values", path));
}

bool datafile_open_fill(struct datafile *data, const struct job *job,
                        const struct argument *argument, int64_t count, struct size size,
                        gt_error *err) {
    return datafile_open(data, argument->fill.path, argument->type, err) &&
           (!data->in_pairs || argument->lanes % 2 == 0 ||
            gt_fail(err,
                    "%s:%d: %s holds complex values, but the elements of '%s' are no pairs; make "
                    "it %sx2 or complex",
                    job->path, argument->line, data->path, argument->name, argument->type->name)) &&
           (data->count >= count ||
            gt_fail(err, "%s:%d: %s has %" PRId64 " values, but '%s' needs %" PRId64 " at size %s",
                    job->path, argument->line, data->path, data->count, argument->name, count,
                    size_label(size).text));
}

bool datafile_read(struct datafile *data, int64_t first, int64_t count, void *values,
                   gt_error *err) {
    const int bytes = data->type->bytes;
    for (int64_t done = 0; done < count;) {
        const int64_t at = (first + done) % data->count, run = MIN(count - done, data->count - at);
        if (fseeko(data->file, data->start + at * bytes, SEEK_SET) != 0 ||
            fread((char *)values + done * bytes, (size_t)bytes, (size_t)run, data->file) !=
                (size_t)run)
            return gt_fail(err, "cannot read all of %s: %s", data->path,
                           feof(data->file) ? "it has become shorter" : strerror(errno));
        done += run;
    }
    return true;
}

void datafile_close(struct datafile *data) {
    if (data->file)
        fclose(data->file);
    data->file = NULL;
}

bool datafile_digest(const char *path, const struct type *type, struct digest *digest,
                     gt_error *err) {
    char chunk[2048][MAX_SCALAR_BYTES];
    struct datafile data;
    struct hash hash = hash_start();
    bool ok = datafile_open(&data, path, type, err);
    for (int64_t first = 0; ok && first < data.count; first += (int64_t)LENGTH(chunk)) {
        const int64_t count = MIN((int64_t)LENGTH(chunk), data.count - first);
        if ((ok = datafile_read(&data, first, count, chunk, err)))
            hash_bytes(&hash, chunk, (size_t)(count * type->bytes));
    }
    datafile_close(&data);
    *digest = hash_digest(&hash);
    return ok;
}
