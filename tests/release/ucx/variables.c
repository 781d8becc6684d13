// Lists every variable that a build of UCX reads: its name, the table that reads it, its syntax, words and default.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <ucp/api/ucp.h>
#include <ucs/config/parser.h>
#include <uct/api/uct.h>

// "bool" for ucs_config_sscanf_bool. Empty for a variable that is no longer used.
static const char* syntax_of(const ucs_config_parser_t* parser) {
    const char* const common = "ucs_config_sscanf_";
    Dl_info symbol;
    const int is_named = dladdr((void*)parser->read, &symbol) && symbol.dli_sname && strstr(symbol.dli_sname, common);
    return is_named ? symbol.dli_sname + strlen(common) : "";
}

static void print_syntax(const ucs_config_parser_t* parser) {
    const char* syntax = syntax_of(parser);
    printf("%s", syntax);
    if (!strcmp(syntax, "array") || !strcmp(syntax, "key_value")) {
        printf(" ");
        print_syntax(*syntax == 'a' ? &((const ucs_config_array_t*)parser->arg)->parser : parser->arg);
        return;
    }
    printf("\t");
    if (strstr(syntax, "enum") || !strcmp(syntax, "bitmap"))
        for (const char* const* word = parser->arg; word && *word; word++) printf("%s%s", *word, word[1] ? "|" : "");
}

// A table's variables go by its own prefix, and by that of each table that includes it.
static void list(const char* table, const ucs_config_field_t* fields, const char* prefix, int with_own_prefixes) {
    for (const ucs_config_field_t* field = fields; field && field->name; field++) {
        if (!strcmp(syntax_of(&field->parser), "table")) {
            if (with_own_prefixes) list(table, field->parser.arg, field->name, 1);
            if (prefix) list(table, field->parser.arg, prefix, 0);
            continue;
        }
        printf("UCX_%s%s\t%s\t", prefix ? prefix : "", field->name, table);
        print_syntax(&field->parser);
        printf("\t%s\n", field->dfl_value ? field->dfl_value : "");
    }
}

int main(void) {
    ucp_config_t* config;
    uct_component_h* components;
    unsigned count;
    // Each part registers its table as it loads.
    if (ucp_config_read(NULL, NULL, &config) != UCS_OK || uct_query_components(&components, &count) != UCS_OK) return 1;
    const ucs_config_global_list_entry_t* entry;
    ucs_list_for_each(entry, &ucs_config_global_list, list) list(entry->name, entry->table, entry->prefix, 1);
    return 0;
}
