#include "engine/data/owners.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/profile/profile.h"

#define END_OF_CHANGES UINT32_MAX

typedef struct {
    Key key; /* the line, its function, and the built-in function that it calls */
    uint64_t context;
} ScriptSite;

Table owners;

static Table script_sites;
static uint32_t *site_of_context;
static uint32_t first_changed = END_OF_CHANGES;

static uint32_t find(Key key, EngineOwner definition)
{
    uint32_t number = table_find(&owners, key);
    if (number != 0 || table_is_full(&owners))
        return number != 0 ? number : owners_of_kind(OWNER_OTHER);
    definition.number = number = table_add(&owners, key);
    definition.kind = key.kind;
    owner_at(number)->definition = definition;
    return number;
}

void owners_init(void)
{
    table_init(&owners, sizeof(Owner), OWNER_LIMIT);
    table_init(&script_sites, sizeof(ScriptSite), CONTEXT_LIMIT);
    site_of_context = pages_allocate(contexts.limit * sizeof *site_of_context);
    for (OwnerKind kind = OWNER_STACK; kind < OWNER_KIND_COUNT; kind++)
        find((Key){0, 0, kind}, (EngineOwner){0});
}

uint32_t owners_of_variable(uint32_t variable)
{
    return find((Key){variable, 0, OWNER_VARIABLE}, (EngineOwner){.variable = variable});
}

uint32_t owners_of_frame(uint32_t context)
{
    Key key = context_at(context)->key;
    return key.kind == CONTEXT_FUNCTION
               ? find((Key){key.value, 0, OWNER_FRAME}, (EngineOwner){.context = context})
               : owners_of_kind(OWNER_STACK);
}

static uint32_t find_script_site(uint32_t context)
{
    Key own = context_at(context)->key;
    Key line = own.kind == CONTEXT_SCRIPT_LINE ? own : context_at(own.owner)->key;
    Key key = {line.value, (uint32_t)context_at(line.owner)->key.value,
               own.kind == CONTEXT_SCRIPT_LINE ? 0 : (uint32_t)own.value};
    ScriptSite *site = table_row(&script_sites, table_find_or_add(&script_sites, key));
    site->context = site->context != 0 ? site->context : context;
    return (uint32_t)site->context;
}

uint32_t owners_find_site(uint32_t context)
{
    if (profile_kind == PROFILE_OF_CODE)
        return context;
    if (SELDOM(site_of_context[context] == 0))
        site_of_context[context] = find_script_site(context);
    return site_of_context[context];
}

uint32_t owners_add_block(uint32_t context, Addr call, uint64_t size)
{
    uint32_t site = owners_find_site(context);
    uint32_t number = find((Key){profile_kind == PROFILE_OF_CODE ? call : 0, site, OWNER_HEAP},
                           (EngineOwner){.context = site, .first_size = size});
    Owner *owner = owner_at(number);
    if (size != owner->least_size && profile_kind == PROFILE_OF_CODE) {
        owner->least_size = owner->least_size != 0 ? MIN(owner->least_size, size) : size;
        owner->most_size = MAX(owner->most_size, size);
        owner->size_step = common_divisor(owner->size_step, size);
    }
    owner->block_count++;
    return number;
}

void owners_note_change(uint32_t number)
{
    owner_at(number)->next_changed = first_changed;
    first_changed = number;
}

uint32_t owners_define(uint32_t number)
{
    Owner *owner = owner_at(number);
    if (owner->sent_epoch != definitions_epoch) {
        contexts_send(owner->definition.context);
        channel_append(ENGINE_OWNERS, &owner->definition, sizeof owner->definition);
    }
    owner->sent_epoch = definitions_epoch;
    return number;
}

void owners_send(void)
{
    while (first_changed != END_OF_CHANGES) {
        Owner *owner = owner_at(owners_define(first_changed));
        EngineOwnerCosts message = {contexts_send(context_of_tag(current_tag)), first_changed,
                                    owner->least_size, owner->most_size,
                                    .size_step = owner->size_step};
        copy_bytes(message.uses, owner->uses, sizeof message.uses);
        channel_append(ENGINE_OWNER_COSTS, &message, sizeof message);
        zero_bytes(owner->uses, sizeof owner->uses);
        first_changed = owner->next_changed;
        owner->next_changed = 0;
    }
}
