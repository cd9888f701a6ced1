#include "core/compression/compressor.h"

#include "core/compression/bunching.h"
#include "core/compression/deflate.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The length and CRC of a run of uncompressed bytes. */
typedef struct digest {
    uint64_t size;
    uint32_t crc;
} digest;

typedef struct compressor {
    bool gzip;
    const tc_encoder *encoder;
    tc_buffer held; /* less than a piece, waiting for more */
    struct {
        void *encoder_state;
        digest of_job;
    } slots[TC_MAX_JOBS];
    digest total;
    bool ended;
} compressor;

/* Leaves the job a whole number of pieces, perhaps none, and holds the rest back. */
static tc_status cut_pieces(void *state, tc_job *job)
{
    tc_buffer *held = &((compressor *)state)->held;
    tc_buffer *output = &job->output;
    if (held->size + output->size < TC_PIECE_SIZE) {
        TC_TRY(tc_buffer_append(held, output->data, output->size));
        output->size = 0;
        return TC_OK;
    }
    const size_t rest = (held->size + output->size) % TC_PIECE_SIZE;
    const size_t taken = output->size - rest;
    TC_TRY(tc_buffer_append(held, output->data, taken));
    memmove(output->data, output->data + taken, rest);
    output->size = rest;
    tc_buffer_swap(held, output);
    return TC_OK;
}

static tc_status release_last_piece(void *state, tc_job *job)
{
    tc_buffer *held = &((compressor *)state)->held;
    if (held->size == 0)
        return TC_END;
    tc_buffer_swap(held, &job->output);
    return TC_OK;
}

static tc_status encode_piece(compressor *self, unsigned slot, tc_bytes piece, tc_buffer *output)
{
    void **encoder_state = &self->slots[slot].encoder_state;
    if (!*encoder_state)
        *encoder_state = self->encoder->create();
    return *encoder_state ? self->encoder->encode(*encoder_state, piece, output) : TC_ERR_MEMORY;
}

static tc_status compress_pieces(void *state, tc_job *job)
{
    compressor *self = state;
    const tc_bytes plain = {job->output.data, job->output.size};
    const uint32_t crc = self->gzip && plain.size > 0 ? tc_crc32(0, plain) : 0;
    self->slots[job->slot].of_job = (digest){plain.size, crc};

    job->scratch.size = 0;
    for (size_t done = 0; done < plain.size; done += TC_PIECE_SIZE) {
        const size_t left = plain.size - done;
        const tc_bytes piece = {plain.data + done, left < TC_PIECE_SIZE ? left : TC_PIECE_SIZE};
        TC_TRY(encode_piece(self, job->slot, piece, &job->scratch));
    }
    /* Swapping the buffers instead would let both grow to the uncompressed size. */
    job->output.size = 0;
    return tc_buffer_append(&job->output, job->scratch.data, job->scratch.size);
}

static tc_status prepend_gzip_header(tc_buffer *output)
{
    /* No name, no time and an unknown system, so that the output is reproducible. */
    static const uint8_t header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
    if (!tc_buffer_push(output, sizeof header))
        return TC_ERR_MEMORY;
    memmove(output->data + sizeof header, output->data, output->size - sizeof header);
    memcpy(output->data, header, sizeof header);
    return TC_OK;
}

static tc_status append_gzip_trailer(tc_buffer *output, digest total)
{
    uint8_t trailer[10] = {0x03, 0x00}; /* an empty final block, the CRC and the size */
    for (unsigned i = 0; i < 4; i++) {
        trailer[2 + i] = (uint8_t)(total.crc >> 8 * i);
        trailer[6 + i] = (uint8_t)(total.size >> 8 * i);
    }
    return tc_buffer_append(output, trailer, sizeof trailer);
}

static tc_status join_pieces(void *state, tc_job *job)
{
    compressor *self = state;
    const digest added = self->slots[job->slot].of_job;
    if (self->gzip && added.size > 0) {
        if (self->total.size == 0)
            TC_TRY(prepend_gzip_header(&job->output));
        self->total.crc = (uint32_t)crc32_combine(self->total.crc, added.crc, (z_off_t)added.size);
    }
    self->total.size += added.size;
    return TC_OK;
}

static tc_status end_stream(void *state, tc_job *job)
{
    compressor *self = state;
    if (self->ended)
        return TC_END;
    self->ended = true;
    const bool empty = self->total.size == 0;
    if (!self->gzip)
        return empty ? encode_piece(self, job->slot, (tc_bytes){0}, &job->output) : TC_END;
    if (empty)
        TC_TRY(prepend_gzip_header(&job->output));
    return append_gzip_trailer(&job->output, self->total);
}

static void destroy(void *state)
{
    compressor *self = state;
    for (size_t slot = 0; slot < TC_MAX_JOBS; slot++)
        if (self->slots[slot].encoder_state)
            self->encoder->destroy(self->slots[slot].encoder_state);
    tc_buffer_free(&self->held);
    free(self);
}

tc_status tc_add_compressor(tc_pipeline *pipeline, tc_compression compression)
{
    compressor *self = calloc(1, sizeof *self);
    if (!self)
        return TC_ERR_MEMORY;
    self->gzip = compression == TC_GZIP;
    self->encoder = self->gzip ? &tc_deflate_encoder : &tc_zstd_encoder;
    tc_pipeline_add(pipeline, (tc_stage){.state = self,
                                         .run = cut_pieces,
                                         .ordered = true,
                                         .drain = release_last_piece,
                                         .destroy = destroy});
    TC_TRY(tc_add_bunching(pipeline));
    tc_pipeline_add(pipeline, (tc_stage){.state = self, .run = compress_pieces});
    tc_pipeline_add(
        pipeline,
        (tc_stage){.state = self, .run = join_pieces, .ordered = true, .drain = end_stream});
    return TC_OK;
}
