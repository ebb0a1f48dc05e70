#include "compile/key.h"

#include "base/expand.h"
#include "compile/stand_ins.h"
#include "generate/source/lexer.h"

struct hash key_toolchain(const struct nvrtc *nvrtc, struct target target) {
    struct hash hash = hash_start();
    const int facts[] = {nvrtc->version, target.arch, target.ptx, target.suffix};
    hash_bytes(&hash, facts, sizeof facts);
    hash_string(&hash, GRIDTUNE_VERSION);
    hash_string(&hash, stand_ins_digest().hex);
    hash_string(&hash, nvrtc->path);
    hash_string(&hash, nvrtc->nvcc.identity);
    hash_string(&hash, nvrtc->nvcc.path ? template_text("nvcc.cu") : NULL);
    for (size_t i = 0; i < nvrtc->folder_count; i++)
        hash_string(&hash, nvrtc->folders[i]);
    return hash;
}

void subject_program(const struct codegen *codegen, enum subject subject,
                     const struct config *configs, size_t count, struct program *program) {
    if (subject == SUBJECT_SUPPORT)
        codegen_support(codegen, program);
    else if (subject == SUBJECT_REFERENCE)
        codegen_reference(codegen, configs, program);
    else
        codegen_variants(codegen, configs, count, program);
}

struct digest key_slot(struct hash toolchain, const struct codegen *codegen, enum subject subject,
                       const struct config *config) {
    struct hash hash = toolchain;
    hash_bytes(&hash, &subject, sizeof subject);
    if (subject == SUBJECT_SUPPORT) { /* which many scripts share */
        struct program program = {0};
        codegen_support(codegen, &program);
        hash_string(&hash, program.source.data);
        program_free(&program);
        return hash_digest(&hash);
    }
    hash_string(&hash, subject == SUBJECT_VARIANT ? codegen_key(codegen, config).hex
                                                  : codegen_family(codegen, config).hex);
    hash_string(&hash, codegen->system.hex);
    for (const char **flag = codegen->job->flags; flag && *flag; flag++)
        hash_string(&hash, *flag);
    return hash_digest(&hash);
}

/* Of the source that it would have alone, less the lines that tell where the script's files are.
 * The definition, which is in the slot, stands for the contents of those files. */
static struct digest digest_source(const struct codegen *codegen, enum subject subject,
                                   const struct config *config) {
    struct hash hash = hash_start();
    struct program program = {0};
    subject_program(codegen, subject, config, 1, &program);
    for (struct line line = {.next = text_view(&program.source)}; scan_line(&line);)
        if (!line_is(&line, "line") && !(line_is(&line, "include") && *line.operand == '"'))
            hash_bytes(&hash, line.start, (size_t)(line.next - line.start));
    program_free(&program);
    return hash_digest(&hash);
}

struct label key_of(struct digest slot, const struct codegen *codegen, enum subject subject,
                    const struct config *config) {
    return label_format("%s%s", slot.hex, digest_source(codegen, subject, config).hex);
}
