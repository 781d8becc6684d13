#pragma once

#include "catalog/Catalog.h"

// What each release of UCX reads, from resources/catalog/ucx-variables.tsv, which the releases themselves fill.
namespace weft {

// A variable, in a run of releases that treat it alike.
struct UcxVariable {
    std::string name;
    Version first;
    Version last;
    Names readers;      // "ucp", "base", "cards", "interfaces" or transports
    std::string syntax; // as UCX names its parser, such as "bool"; for a list, then that of its entries
    Names words;
    std::string defaultValue;

    bool accepts(const std::string& text, Version release) const;
    // "y or n"
    std::string expectation() const;
};

// Oldest first.
std::span<const Version> knownUcxReleases();
inline Version newestKnownUcx() { return knownUcxReleases().back(); }

// Null when that release does not read it. One that the table lacks is given what its neighbours have.
const UcxVariable* findUcxVariable(std::string_view name, Version release);

// One entry for each name, for `catalog()`.
std::vector<Variable> ucxCatalog();

} // namespace weft
