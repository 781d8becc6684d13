#include "ui/cluster/RailModel.h"

#include "model/HostRange.h"
#include "ui/widgets/Words.h"

namespace weft::ui {

void RailModel::setSurvey(SurveyPtr survey) {
    beginResetModel();
    m_survey = std::move(survey);
    relist();
    endResetModel();
}

void RailModel::setFact(std::optional<RailFact> fact) {
    m_fact = fact;
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void RailModel::setFilter(const QString& text, bool oddOnly) {
    m_filter = lower(text.trimmed().toStdString());
    m_oddOnly = oddOnly;
    setSurvey(m_survey);
}

void RailModel::toggleFold(int index) {
    const Line& group = line(index);
    if (group.fold != Fold::Folded && group.fold != Fold::Unfolded)
        return;
    if (m_unfolded.erase(*group.node) == 0)
        m_unfolded.insert(*group.node);
    setSurvey(m_survey);
}

void RailModel::relist() {
    m_lines.clear();
    m_hidden = 0;
    if (!m_survey)
        return;
    const Names range = expandHosts(m_filter).value_or(Names());
    const std::set<std::string> named(range.begin(), range.end());
    const auto admits = [&](const std::string& node) {
        return hasText(lower(node), m_filter) || named.contains(lower(node));
    };
    for (const RailRow& row : m_survey->matrix.rows) {
        if (m_oddOnly && row.worst == Standing::Usual) {
            m_hidden += row.nodes.size();
            continue;
        }
        const bool isGroup = row.nodes.size() > 1 && std::ranges::all_of(row.nodes, admits);
        const bool isFolded = isGroup && !m_unfolded.contains(row.nodes.front());
        if (isGroup)
            m_lines.push_back({&row, &row.nodes.front(), isFolded ? Fold::Folded : Fold::Unfolded});
        if (isFolded)
            continue;
        for (const std::string& node : row.nodes) {
            if (admits(node))
                m_lines.push_back({&row, &node, isGroup ? Fold::Member : Fold::None});
            else
                ++m_hidden;
        }
    }
}

int RailModel::lineOf(const std::string& node) const {
    const auto found = std::ranges::find_if(m_lines, [&node](const Line& each) {
        return each.fold == Fold::Folded ? contains(each.row->nodes, node)
                                         : each.fold != Fold::Unfolded && *each.node == node;
    });
    return found == m_lines.end() ? -1 : static_cast<int>(found - m_lines.begin());
}

int RailModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
}

// Without rails there is still one column, to say so.
int RailModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || !m_survey ? 0 : 1 + std::max(1, static_cast<int>(m_survey->matrix.rails.size()));
}

Reading RailModel::readingAt(const QModelIndex& index) const {
    const Line& shown = line(index.row());
    const RailRow& row = *shown.row;
    if (index.column() == 0) {
        const bool isGroup = shown.fold == Fold::Folded || shown.fold == Fold::Unfolded;
        return {isGroup ? std::to_string(row.nodes.size()) + " alike: " + row.label : printable(*shown.node),
                row.worst};
    }
    if (row.unreachable)
        return {index.column() == 1 ? "did not answer: " + *row.unreachable : "", Standing::Unknown};
    if (row.cells.empty())
        return {"no rail", Standing::Usual};
    const RailCell& cell = row.cells[static_cast<std::size_t>(index.column() - 1)];
    return cell.at(m_fact.value_or(cell.headline()));
}

QVariant RailModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    switch (role) {
    case Qt::DisplayRole: return qs(readingAt(index).text);
    case Qt::ToolTipRole: return toolTipFor(qs(readingAt(index).text));
    case Qt::AccessibleDescriptionRole: return qs(nameOf(readingAt(index).standing));
    case StandingRole: return static_cast<int>(readingAt(index).standing);
    case FoldRole: return static_cast<int>(line(index.row()).fold);
    case Qt::TextAlignmentRole:
        return line(index.row()).row->unreachable ? (Qt::AlignLeft | Qt::AlignVCenter).toInt()
                                                  : headerData(index.column(), Qt::Horizontal, role);
    default: return {};
    }
}

QVariant RailModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Names& rails = m_survey->matrix.rails;
    switch (role) {
    case Qt::DisplayRole:
        return section == 0    ? tr("Nodes")
               : rails.empty() ? tr("Rails")
                               : qs(printable(rails[static_cast<std::size_t>(section - 1)]));
    case Qt::TextAlignmentRole:
        return ((section == 0 || rails.empty() ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
    case Qt::UserRole: return section == 0 ? em() * 4 / 3 : 0;
    default: return {};
    }
}

} // namespace weft::ui
