#include "catalog/Secrets.h"

#include "catalog/Catalog.h"
#include "catalog/Explanations.h"

#include <re2/re2.h>

namespace weft {
namespace {

// Of the libraries that carry a job's traffic, and of the loader that finds them.
constexpr std::string_view fabricVariables =
    "NCCL_* RCCL_* MSCCL* UCX_* UCC_* FI_* OFI_* SHARP_* HCOLL_* GLOO_* NVSHMEM_* MLX5_* RDMAV_* IONIC_* TORCH_NCCL_* "
    "OMPI_MCA_* PMIX_MCA_* I_MPI_* MPICH_* HSA_* CUDA_* *_VISIBLE_DEVICES OMP_* PATH LD_PRELOAD";

constexpr const char* secretWords = "token|secret|passw(?:or)?d|credential|auth|api.?key|access.?key|[_-]key\\b";

} // namespace

bool mayShowValueOf(std::string_view variable) {
    static const RE2 secret(std::string("(?i)") + secretWords);
    static const auto patterns = splitWords(fabricVariables);
    if (const Variable* known = findVariable(variable);
        (known && known->name == variable) || findVariableText(variable))
        return true;
    return std::ranges::any_of(patterns, [variable](auto pattern) { return matchesPattern(variable, pattern); }) &&
           !RE2::PartialMatch(std::string(variable), secret);
}

std::string withoutSecrets(std::string_view text) {
    static const std::string value = R"((\(not shown\)|"[^"\n]*"|'[^'\n]*'|[^\s`]+))";
    static const RE2 assignment(R"((?s)(.*?\b([A-Z][A-Z0-9_]+)=))", RE2::Latin1);
    static const RE2 given(value, RE2::Latin1);
    static const RE2 option(std::string(R"((?i)(--[\w-]*(?:)") + secretWords + R"(|key|pass\b|pwd)[\w-]*[ =]+|(?:)" +
                                secretWords + R"()['"]? ?[=:] ?|\bbearer |\bauthorization: ?(?:basic |bearer )?))" +
                                value,
                            RE2::Latin1);
    static const RE2 login(R"(://[^/\s@]+@)", RE2::Latin1);
    static const RE2 bareLogin(R"((^|[\s=`'"])[\w.-]+:[^\s/@]+@([\w-]+\.\w))", RE2::Latin1);
    static const RE2 query(R"((://[^\s?`'"]*\?)(?:\(not shown\)|[^\s`'"]+))", RE2::Latin1);
    static const RE2 token(R"(\b(?:hf_|gh[pousr]_|github_pat_|glpat-|nvapi-|sk-|AKIA|eyJ)[\w.-]{16,})", RE2::Latin1);
    std::string rest(text);
    RE2::GlobalReplace(&rest, token, "\x01");
    RE2::GlobalReplace(&rest, login, "://");
    RE2::GlobalReplace(&rest, bareLogin, "\\1\\2");
    RE2::GlobalReplace(&rest, query, "\\1\x01");
    RE2::GlobalReplace(&rest, option, "\\1\x01");
    std::string kept;
    re2::StringPiece input(rest);
    for (std::string before, name; RE2::Consume(&input, assignment, &before, &name);) {
        kept += before;
        if (!mayShowValueOf(name) && RE2::Consume(&input, given))
            kept += '\x01';
    }
    return replaceAll(kept.append(input.data(), input.size()), "\x01", valueNotShown);
}

std::string withoutInnerArguments(std::string word) {
    static const RE2 findsFolder(R"((?s)[^(`]*\$\((?:dirname|realpath|readlink|cat) [^(`]*)", RE2::Latin1);
    static const RE2 inner(R"((?s)([(`]\s*[^\s()`=]*)[\s=].*([)`]))", RE2::Latin1);
    if (!RE2::FullMatch(word, findsFolder))
        RE2::Replace(&word, inner, "\\1 ...\\2");
    return word;
}

} // namespace weft
