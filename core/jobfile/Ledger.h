#pragma once

#include "jobfile/Mentions.h"
#include "jobfile/Source.h"
#include "jobfile/Traced.h"

namespace weft::jobfile {

// What a reader says of a mention. One text may be both shown and run, so a later account outranks an earlier one.
enum class Account : std::uint8_t {
    Unclaimed, // not understood
    Inert,     // harmless where it went
    Lost,      // not understood: it went where Weft cannot follow
    Settled,   // harmless wherever it goes
    Judged,
};

// Every mention of a fabric variable in the files of one reading. A mention is not understood until a reader accounts
// for it, so a reader that overlooks a setting cannot pass it.
class Ledger {
public:
    // Files are opened in the order of their ids. `source` must outlive the ledger.
    void open(const Source& source);

    // The mentions within `place`; with a name, only those of that variable.
    void note(Place place, Account account, std::string_view reason, std::string_view name = {});
    // The mentions in `text`, wherever they were written. With `only`, those that have that trait.
    void note(const Traced& text, Account account, std::string_view reason, bool Mention::* only = nullptr);
    // A file, a workload or a launch.
    void notePart(Place place, Input::Fate fate, std::string what, std::string reason = {});

    // The file, its parts and its mentions, in the order of the text.
    std::vector<Input> inputsOf(std::uint32_t file) const;

private:
    struct Entry {
        std::size_t offset = 0;
        std::string_view name;
        Account account = Account::Unclaimed;
        std::string reason;
        bool hasValue = false;
    };
    struct Page {
        const Source* source = nullptr;
        std::vector<Entry> entries;
        std::map<std::pair<std::uint32_t, std::string>, Input> parts;
    };

    std::vector<Page> m_pages;
};

constexpr std::string_view inRemark = "it is in a comment";
constexpr std::string_view onlyNamed = "it is only named, and given no value";

} // namespace weft::jobfile
