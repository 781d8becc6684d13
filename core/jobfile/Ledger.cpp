#include "jobfile/Ledger.h"

namespace weft::jobfile {

void Ledger::open(const Source& source) {
    Page& page = m_pages.emplace_back(Page{&source});
    for (const Mention& mention : mentionsIn(source.text())) {
        const auto add = [&](Account account, std::string_view reason) {
            page.entries.push_back({mention.offset, mention.name, account, std::string(reason), mention.hasValue});
        };
        if (mention.isInRemark)
            add(Account::Settled, inRemark);
        else if (mention.isRead)
            add(Account::Settled, "it is only read");
        else if (mention.isForwarded && !mention.hasValue)
            add(Account::Inert, onlyNamed);
        else
            add(Account::Unclaimed, "it stands in text that Weft could not follow to the ranks");
    }
}

void Ledger::note(Place place, Account account, std::string_view reason, std::string_view name) {
    if (!place)
        return;
    auto& entries = m_pages[place.file - 1].entries;
    for (auto entry = std::ranges::lower_bound(entries, place.begin, {}, &Entry::offset);
         entry != entries.end() && entry->offset < place.end; ++entry) {
        if (account >= entry->account && (name.empty() || name == entry->name) &&
            !(entry->hasValue && reason == onlyNamed)) {
            entry->account = account;
            entry->reason = reason;
        }
    }
}

void Ledger::note(const Traced& text, Account account, std::string_view reason, bool Mention::* only) {
    for (const Mention& mention : mentionsIn(text.chars()))
        if (!only || mention.*only)
            note(text.extent(mention.offset, mention.offset + mention.name.size()), account, reason, mention.name);
}

void Ledger::notePart(Place place, Input::Fate fate, std::string what, std::string reason) {
    if (!place)
        return;
    Page& page = m_pages[place.file - 1];
    Input input{fate, page.source->span(place.begin, place.end - place.begin), std::move(what), std::move(reason)};
    page.parts.try_emplace({place.begin, input.what}, input);
}

std::vector<Input> Ledger::inputsOf(std::uint32_t file) const {
    using enum Input::Fate;
    constexpr Input::Fate fates[] = {NotUnderstood, Harmless, NotUnderstood, Harmless, Judged};
    const Page& page = m_pages[file - 1];
    std::vector<Input> inputs{{.where = page.source->span(0, 0), .what = page.source->name()}};
    for (const auto& [key, part] : page.parts)
        inputs.push_back(part);
    for (const Entry& entry : page.entries)
        inputs.push_back({fates[static_cast<std::size_t>(entry.account)],
                          page.source->span(entry.offset, entry.name.size()), std::string(entry.name), entry.reason});
    std::ranges::stable_sort(inputs, {}, [](const Input& input) { return input.where.offset; });
    return inputs;
}

} // namespace weft::jobfile
