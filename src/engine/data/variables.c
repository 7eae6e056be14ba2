#include "engine/data/variables.h"

#include "engine/data/owners.h"
#include "engine/profile/mappings.h"

enum { PAGE_SIZE = 4096, SEGMENT_LIMIT = 1 << 15 };

/* A file in memory. */
typedef struct Image {
    struct Image *next;
    ULong device, inode;
    Addr start, bias;          /* of its code, if it has any */
    EngineVariable *variables; /* the first stands for the whole file */
    size_t count, visited;
} Image;

static Image *images;

static NSegment find_code(NSegment segment)
{
    static Addr starts[SEGMENT_LIMIT];
    int count = VG_(am_get_segment_starts)(SkFileC, starts, SEGMENT_LIMIT);
    for (int i = 0; i < count; i++) {
        const NSegment *other = VG_(am_find_nsegment)(starts[i]);
        if (other->hasX && other->dev == segment.dev && other->ino == segment.ino)
            return *other;
    }
    return segment;
}

static const Image *find_image(NSegment segment)
{
    for (const Image *image = images; image; image = image->next)
        if (image->device == segment.dev && image->inode == segment.ino)
            return image;
    NSegment code = find_code(segment);
    Image *image = VG_(malloc)("variables", sizeof *image);
    *image =
        (Image){images, code.dev, code.ino, code.start, .bias = code.start - (Addr)code.offset};
    image->variables = mappings_ask(ENGINE_VARIABLES, code.start, &image->count);
    image->count = MIN(image->count / sizeof *image->variables, code.hasX ? UINT32_MAX : 1);
    return images = image;
}

static Addr start_of(const Image *image, size_t index)
{
    return image->bias + (Addr)image->variables[index].place;
}

/* The first of these that starts above the address. */
static uint32_t find_above(const Image *image, uint32_t low, uint32_t high, Addr address)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (start_of(image, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Variables that start as zeros lie in plain memory, right after their file's. */
static PageVariables describe(Addr page)
{
    PageVariables found = {.rest = owners_of_kind(OWNER_OTHER)};
    const NSegment *segment = VG_(am_find_nsegment)(page);
    bool is_of_file = segment && segment->kind == SkFileC;
    if (segment && !is_of_file)
        segment = VG_(am_find_nsegment)(segment->start - 1);
    if (!segment || segment->kind != SkFileC || (!is_of_file && !segment->hasW))
        return found;
    const Image *image = found.image = find_image(*segment);
    if (image->count == 0)
        return found;
    found.first = MAX(find_above(image, 1, (uint32_t)image->count, page) - 1, 1);
    found.end = find_above(image, 1, (uint32_t)image->count, page + PAGE_SIZE - 1);
    if (is_of_file || page - start_of(image, 0) < image->variables[0].size)
        found.rest = owners_of_variable(image->variables[0].number);
    return found;
}

void variables_search(PageVariables *page, Addr address)
{
    Addr start = address / PAGE_SIZE * PAGE_SIZE;
    if (SELDOM(page->rest == 0))
        *page = describe(start);
    const Image *image = page->image;
    uint32_t above = find_above(image, page->first, page->end, address);
    Addr end = above < page->end ? start_of(image, above) : start + PAGE_SIZE;
    page->last_owner = 0;
    if (above > page->first) {
        const EngineVariable *below = &image->variables[above - 1];
        start = start_of(image, above - 1);
        if (address - start < below->size) {
            end = start + below->size;
            page->last_owner = owners_of_variable(below->number);
        } else {
            start += below->size;
        }
    }
    page->last_start = start;
    page->last_size = end - start;
}

/* Other pages may still point to such an image, so it is not freed. */
void variables_forget(Addr start, size_t size)
{
    for (Image **link = &images; *link;) {
        if ((*link)->start - start < size && (*link)->count > 1)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

void variables_visit(size_t count, VariableVisitor *visit)
{
    for (Image *image = images; image; image = image->next) {
        for (size_t i = 1; i < MIN(image->count, count + 1) && image->variables->has_type; i++) {
            size_t index = 1 + image->visited++ % (image->count - 1);
            if (image->variables[index].has_type)
                visit(start_of(image, index), &image->variables[index]);
        }
    }
}
