#include "jobfile/Excerpt.h"

namespace weft::jobfile {

Excerpt::Excerpt(const Job& job) : m_standIn{.file = job.file, .name = job.name, .format = job.format} {
    FileTexts::Map texts;
    for (const Span& object : job.objects) {
        std::string& text = texts[object.file];
        if (!text.empty())
            text += text.ends_with('\n') ? "---\n" : "\n---\n";
        m_pieces.push_back({object, text.size()});
        text.append(job.texts.at(object.file), object.offset, object.length);
    }
    m_standIn.texts = std::move(texts);
}

std::vector<Edit> Excerpt::inWholeFiles(std::vector<Edit> edits) const {
    for (Edit& edit : edits) {
        Span& where = edit.where;
        const auto piece = std::ranges::find_if(m_pieces, [&](const Piece& one) {
            return one.whole.file == where.file && one.offset <= where.offset &&
                   where.offset + where.length <= one.offset + one.whole.length;
        });
        if (piece == m_pieces.end())
            return {};
        const std::string_view before =
            std::string_view(m_standIn.texts.at(where.file)).substr(piece->offset, where.offset - piece->offset);
        const auto lines = static_cast<int>(std::ranges::count(before, '\n'));
        where.line = piece->whole.line + lines;
        where.column += lines == 0 ? piece->whole.column - 1 : 0;
        where.offset = piece->whole.offset + before.size();
    }
    return edits;
}

} // namespace weft::jobfile
