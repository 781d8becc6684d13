#include "base/HostRange.h"

#include <fmt/format.h>

#include <map>
#include <unordered_set>

namespace weft {
namespace {

constexpr std::size_t longestHostName = 1024;

auto tooManyHosts() { return fail(fmt::format("it names more than {} hosts", mostHostsInRange)); }

// The inside of one pair of brackets.
Result<Names> expandNumbers(std::string_view list) {
    Names numbers;
    for (const auto part : split(list, ',')) {
        const auto ends = split(trim(part), '-');
        const auto first = parseNumber<unsigned>(ends.front());
        const auto last = parseNumber<unsigned>(ends.back());
        if (ends.size() > 2 || !first || !last || ends.front().size() > 10)
            return fail(fmt::format("{} is not a number or a range such as 01-04", quote(part)));
        if (*last < *first)
            return fail(fmt::format("{} runs backwards", quote(part)));
        if (numbers.size() + (*last - *first) >= mostHostsInRange)
            return tooManyHosts();
        for (unsigned long long number = *first; number <= *last; ++number)
            numbers.push_back(fmt::format("{:0{}}", number, ends.front().size()));
    }
    return numbers;
}

Result<Names> expandOneHost(std::string_view text) {
    Names names{""};
    while (!text.empty()) {
        const auto open = text.find_first_of("[]");
        const auto close = text.find(']');
        Names pieces{std::string(text.substr(0, open))};
        if (open == 0) {
            if (text.front() == ']' || close == std::string_view::npos)
                return fail("its brackets do not pair up");
            auto numbers = expandNumbers(text.substr(1, close - 1));
            if (!numbers)
                return numbers;
            pieces = std::move(*numbers);
        }
        text.remove_prefix(open == 0 ? close + 1 : pieces.front().size());
        if (names.size() * pieces.size() > mostHostsInRange)
            return tooManyHosts();
        if (names.back().size() + pieces.back().size() > longestHostName)
            return fail(fmt::format("a name is longer than {} characters", longestHostName));
        Names longer;
        for (const auto& name : names)
            for (const auto& piece : pieces)
                longer.push_back(name + piece);
        names = std::move(longer);
    }
    return names;
}

// Each number as written, in natural order.
std::string foldNumbers(const Names& numbers) {
    Names runs;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        const auto follows = [&](std::size_t i) {
            return numbers[i] == fmt::format("{:0{}}", *parseNumber(numbers[i - 1]) + 1, numbers[first].size());
        };
        while (last + 1 < numbers.size() && follows(last + 1))
            ++last;
        runs.push_back(first == last ? numbers[first] : numbers[first] + "-" + numbers[last]);
    }
    return numbers.size() == 1 ? runs.front() : "[" + join(runs, ",") + "]";
}

} // namespace

Result<Names> expandHosts(std::string_view text) {
    Names hosts;
    std::unordered_set<std::string> taken;
    std::size_t named = 0;
    int depth = 0;
    for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
        if (i < text.size()) {
            depth += text[i] == '[' ? 1 : text[i] == ']' ? -1 : 0;
            if (depth != 0 || !hasText(", \t\r\n", text.substr(i, 1)))
                continue;
        }
        const auto word = text.substr(start, i - start);
        start = i + 1;
        if (word.empty())
            continue;
        auto names = expandOneHost(word);
        named += names ? names->size() : 0;
        if (named > mostHostsInRange)
            names = tooManyHosts();
        if (!names)
            return fail(fmt::format("bad host range {}: {}", quote(word.substr(0, 80)), names.error().message));
        for (auto& name : *names)
            if (taken.insert(name).second)
                hosts.push_back(std::move(name));
    }
    return hosts;
}

std::string foldHosts(Names names) {
    sortUnique(names);
    std::map<std::pair<std::string, std::string>, Names> numbersByStem;
    Names folded;
    for (const auto& name : names) {
        const auto last = name.find_last_of("0123456789");
        const auto first = last == std::string::npos ? last : name.find_last_not_of("0123456789", last) + 1;
        if (last == std::string::npos || last - first >= 9)
            folded.push_back(name);
        else
            numbersByStem[{name.substr(0, first), name.substr(last + 1)}].push_back(
                name.substr(first, last + 1 - first));
    }
    for (const auto& [stem, numbers] : numbersByStem)
        folded.push_back(stem.first + foldNumbers(numbers) + stem.second);
    sortUnique(folded);
    return join(folded, ",");
}

} // namespace weft
