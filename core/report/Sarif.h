#pragma once

#include "model/Finding.h"

namespace weft {

struct Project;

struct SarifSetting {
    FileTexts::Map texts;             // without a file's text, its regions have no columns
    std::string firstFile;            // at whose top a finding is put that has no place of its own
    std::string repository;           // absolute; the files in it are named from there
    const Project* project = nullptr; // for its waivers
};

// The verdict as a SARIF 2.1.0 log, for code scanning services and editors.
std::string sarifText(const Verdict& verdict, const SarifSetting& setting = {});

} // namespace weft
