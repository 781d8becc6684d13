#pragma once

#include "model/Finding.h"

namespace weft::jobfile {

// The objects that one workload was read from, as files of their own. Trying an edit on these costs what the workload
// does, however many others its files hold.
class Excerpt {
public:
    explicit Excerpt(const Job& job);

    // Has the workload's name, and the excerpts as its texts.
    const Job& standIn() const { return m_standIn; }
    // Edits of the excerpts as edits of the whole files. None if one of them lies across two objects.
    std::vector<Edit> inWholeFiles(std::vector<Edit> edits) const;

private:
    struct Piece {
        Span whole;
        std::size_t offset = 0; // in the excerpt
    };

    Job m_standIn;
    std::vector<Piece> m_pieces;
};

} // namespace weft::jobfile
