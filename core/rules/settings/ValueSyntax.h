#pragma once

#include "catalog/Catalog.h"
#include "model/Finding.h"

namespace weft {

struct Malformed {
    std::string problem; // continues "`NAME` ..."
    std::string effect;
    std::optional<std::string> meant;
    Severity severity = Severity::Warning;
};

// What is wrong with how a value is written, given how this NCCL parses it.
std::optional<Malformed> findMalformed(const Variable& variable, const std::string& value, Version nccl);

// NCCL_ALGO or NCCL_PROTO: the words, in lower case, that it leaves to a collective such as "broadcast".
Names allowedFor(std::string_view collective, const Variable& variable, std::string_view value, Version nccl);

} // namespace weft
