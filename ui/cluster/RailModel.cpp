#include "ui/cluster/RailModel.h"

#include "report/ClusterReport.h"
#include "ui/widgets/Words.h"

namespace weft::ui {
namespace {

std::string withFormer(std::string_view text, const Reading& reading) {
    return std::string(text) + (reading.was.empty() ? "" : ", was " + reading.was);
}

std::string silenceText(const Assessment& assessment, const RailModel::Line& line) {
    const Names last = reasonsOf(assessment.statusOf({*line.node}));
    return "did not answer: " + *line.row->unreachable + (last.empty() ? "" : "; before that, " + joinClauses(last));
}

} // namespace

void RailModel::setAssessment(AssessmentPtr assessment, std::shared_ptr<const RailMatrix> choices) {
    beginResetModel();
    m_assessment = std::move(assessment);
    m_choices = std::move(choices);
    relist();
    endResetModel();
}

void RailModel::setFact(std::optional<RailFact> fact) {
    m_fact = fact;
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void RailModel::setFilter(NodeQuery query, bool oddOnly, bool byRack) {
    m_filter = std::move(query);
    m_oddOnly = oddOnly;
    m_byRack = byRack;
    setAssessment(m_assessment, m_choices);
}

void RailModel::toggleFold(int index) {
    const Line& group = line(index);
    if (!group.isGroup())
        return;
    if (m_unfolded.erase(*group.node) == 0)
        m_unfolded.insert(*group.node);
    setAssessment(m_assessment, m_choices);
}

void RailModel::relist() {
    m_lines.clear();
    m_hidden = 0;
    if (!m_assessment)
        return;
    const auto admits = [this](const std::string& node) {
        return m_filter.isEmpty() || m_filter.admits(*m_assessment->entry(node));
    };
    if (!m_byRack || matrix().racks.empty())
        return addLines(matrix().rows, admits);
    for (const RackRows& rack : matrix().racks) {
        m_lines.push_back({&rack.rows.front(), &rack.rows.front().nodes.front(), Fold::Rack, &rack});
        addLines(rack.rows, admits);
        if (m_lines.back().rack)
            m_lines.pop_back();
    }
}

void RailModel::addLines(const std::vector<RailRow>& rows, const std::function<bool(const std::string&)>& admits) {
    for (const RailRow& row : rows) {
        if (m_oddOnly && row.worst == Standing::Usual && !row.isChanged) {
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
                                         : each.fold != Fold::Unfolded && !each.rack && *each.node == node;
    });
    return found == m_lines.end() ? -1 : static_cast<int>(found - m_lines.begin());
}

int RailModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
}

// Without rails there is still one column, to say so.
int RailModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || !m_assessment ? 0 : 1 + std::max(1, static_cast<int>(matrix().columns.size()));
}

Reading RailModel::readingAt(const QModelIndex& index) const {
    const Line& shown = line(index.row());
    const RailRow& row = *shown.row;
    if (shown.rack)
        return {index.column() == 0 ? rackTitle(*shown.rack) : "", Standing::Usual};
    if (index.column() == 0) {
        return {shown.isGroup() ? std::to_string(row.nodes.size()) + " alike: " + row.label : printable(*shown.node),
                row.worst};
    }
    if (row.unreachable)
        return {index.column() == 1 ? replaceAll(silenceText(*m_assessment, shown), "`", "") : "", Standing::Unknown};
    if (row.cells.empty())
        return m_assessment->cluster.node(*shown.node)->hcas ? Reading{"no rail", Standing::Usual}
                                                             : Reading{"unknown", Standing::Unknown};
    return readColumn(matrix(), row, static_cast<std::size_t>(index.column() - 1), m_fact).reading;
}

std::optional<std::size_t> RailModel::railAt(const QModelIndex& index) const {
    const RailRow& row = *line(index.row()).row;
    if (index.column() == 0 || row.cells.empty())
        return std::nullopt;
    return readColumn(matrix(), row, static_cast<std::size_t>(index.column() - 1), m_fact).rail;
}

int RailModel::columnOf(int rail) const {
    return static_cast<int>(std::ranges::count_if(
        matrix().columns, [rail](const RailColumn& column) { return static_cast<int>(column.first) <= rail; }));
}

QVariant RailModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    switch (role) {
    case Qt::DisplayRole: return qs(readingAt(index).text);
    case Qt::ToolTipRole: return toolTipFor(qs(withFormer(readingAt(index).text, readingAt(index))));
    case Qt::AccessibleDescriptionRole: return qs(withFormer(nameOf(readingAt(index).standing), readingAt(index)));
    case WasRole: return qs(readingAt(index).was);
    case StandingRole: return static_cast<int>(readingAt(index).standing);
    case MarkRole: return static_cast<int>(line(index.row()).rack ? Mark::None : markOf(line(index.row()).row->level));
    case IsHarmlessRole: return readingAt(index).isHarmless;
    case FoldRole: return static_cast<int>(line(index.row()).fold);
    case Qt::TextAlignmentRole:
        return line(index.row()).row->unreachable ? (Qt::AlignLeft | Qt::AlignVCenter).toInt()
                                                  : headerData(index.column(), Qt::Horizontal, role);
    default: return {};
    }
}

Qt::ItemFlags RailModel::flags(const QModelIndex& index) const {
    return index.isValid() && line(index.row()).rack ? Qt::NoItemFlags : QAbstractTableModel::flags(index);
}

QVariant RailModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const std::vector<RailColumn>& rails = matrix().columns;
    switch (role) {
    case Qt::DisplayRole:
        return section == 0    ? tr("Nodes")
               : rails.empty() ? tr("Rails")
                               : qs(printable(rails[static_cast<std::size_t>(section - 1)].title));
    case Qt::TextAlignmentRole:
        return ((section == 0 || rails.empty() ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
    case Qt::UserRole: return section == 0 ? em() * 4 / 3 : 0;
    default: return {};
    }
}

} // namespace weft::ui
