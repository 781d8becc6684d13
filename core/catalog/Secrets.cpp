#include "catalog/Secrets.h"

#include "base/Words.h"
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

// The last word of an option whose value is a name.
constexpr std::string_view namingWords =
    "model name dtype precision optimizer optim scheduler backend dataset data config cfg type mode format split task "
    "strategy method impl implementation arch device dir path file folder output project level tokenizer quantization "
    "to m module host endpoint";

// Made of words and numbers, as a generated key is not.
bool isMadeOfWords(const std::string& text) {
    static const RE2 words(R"((?:(?:[A-Z]?[a-z]{1,20}|[A-Z]{1,8})?\d{0,8}[A-Za-z]?\d{0,2}(?:[-_./~,]+|$))+)");
    return RE2::FullMatch(text, words);
}

bool isPlainValue(std::string_view option, const std::string& value) {
    static const RE2 harmless(R"(-?\d{0,9}\.?\d{1,9}(?:e[-+]?\d+|[kKMGT]i?B?)?|(?i:true|false|none|auto)|)");
    static const RE2 path(R"((?:[.~].*/|/).*|\.|.*\.(?:py|sh|ya?ml|jsonl?|toml|txt|pt|ckpt|bin|sif|sqsh))");
    static const auto naming = splitWords(namingWords);
    const bool isNamed = contains(naming, option.substr(option.find_last_of("-_.") + 1));
    return RE2::FullMatch(value, harmless) || ((isNamed || RE2::FullMatch(value, path)) && isMadeOfWords(value));
}

} // namespace

bool isPlainCommand(std::string_view command) {
    static const RE2 option(R"((--[a-z][a-z_.-]*\d{0,2}|-[A-Za-z]|-[tpd]p|--)|([-+]{0,2}[A-Za-z][\w.-]*)=(.*))");
    static const RE2 launcher(
        R"((?:.*/)?(?:python[\d.]*|torchrun|deepspeed|accelerate|launch|vllm|sglang|serve|uv|run|env|bash|sh))");
    const auto words = readWords(command);
    if (!words)
        return false;
    std::string pending;   // the option whose value may come next
    bool isProgram = true; // or what a launcher starts
    for (const std::string& word : *words) {
        std::string flag, name, value;
        const bool isOption = RE2::FullMatch(word, option, &flag, &name, &value);
        const bool isPlain = !isOption ? (isProgram && isMadeOfWords(word)) || isPlainValue(pending, word)
                                       : name.empty() || (isMadeOfWords(name.substr(name.front() == '+' ? 1 : 0)) &&
                                                          (mayShowValueOf(name) || isPlainValue(name, value)));
        if (!isPlain)
            return false;
        pending = flag;
        isProgram = isProgram && (isOption ? flag.empty() && name == upper(name) : RE2::FullMatch(word, launcher));
    }
    return true;
}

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
