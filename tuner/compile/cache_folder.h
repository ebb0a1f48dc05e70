/* Where compiled modules and the stand-in headers are kept. */
#ifndef COMPILE_CACHE_FOLDER_H
#define COMPILE_CACHE_FOLDER_H

/* NULL if there is no place for it. The caller frees it. */
char *cache_folder(void);

#endif
