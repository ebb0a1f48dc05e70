/* Whole files and the folders that hold them. Returned strings are the caller's to free. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdio.h>

#include "base/error.h"

/* Every input is opened here, so that a command can tell whether the file that it is about to
 * replace is one that it read, under whatever name. */
bool file_open(const char *path, FILE **file, gt_error *err);
void file_watch(const char *path);
bool file_watched_was_read(void);

bool file_exists(const char *path); /* and is no folder */
bool file_read(const char *path, size_t max_bytes, struct text *contents, gt_error *err);
/* As file_read, for what people type: the result is UTF-8 with LF line ends and no BOM. */
bool file_read_text(const char *path, size_t max_bytes, struct text *contents, gt_error *err);
bool file_clean_text(const char *path, struct text *contents, gt_error *err);
/* Readers see the old file or the new one, never a part. */
bool file_write(const char *path, const void *data, size_t bytes, gt_error *err);
bool file_make_parents(const char *path, gt_error *err);

char *path_folder(const char *path);
char *path_join(const char *folder, const char *path); /* an absolute `path` stays as it is */
const char *path_base(const char *path);
/* As realpath, but the file itself need not exist yet. */
char *path_resolve(const char *path);
/* $VARIABLE/LEAF, else $HOME/FALLBACK/LEAF, else NULL. */
char *path_xdg(const char *variable, const char *fallback, const char *leaf);
const char *env_value(const char *variable); /* NULL if unset or empty */

#endif
