#pragma once

#include "ui/session/Session.h"

#include <QAbstractTableModel>
#include <QModelIndex>
#include <QString>
#include <QVariant>

namespace weft::ui {

// The rail matrix, with its nodes in the first column. It only presents: core has worked out which cells are odd.
class RailModel : public QAbstractTableModel {
public:
    enum Role { StandingRole = Qt::UserRole, FoldRole, WasRole, MarkRole, IsHarmlessRole };
    enum class Fold : std::uint8_t { None, Folded, Unfolded, Member, Rack };

    // A group of alike nodes, one node, or the heading of a rack.
    struct Line {
        const RailRow* row = nullptr;
        const std::string* node = nullptr; // the group's first
        Fold fold = Fold::None;
        const RackRows* rack = nullptr; // of a heading

        bool isGroup() const { return fold == Fold::Folded || fold == Fold::Unfolded; }
    };

    using QAbstractTableModel::QAbstractTableModel;

    // `choices`, if given, is shown instead of the survey's own matrix.
    void setAssessment(AssessmentPtr assessment, std::shared_ptr<const RailMatrix> choices = nullptr);
    bool showsChoices() const { return m_choices != nullptr; }
    const RailMatrix& matrix() const { return m_choices ? *m_choices : m_assessment->matrix; }
    const AssessmentPtr& assessment() const { return m_assessment; }
    // With none, each cell shows its own most telling fact.
    void setFact(std::optional<RailFact> fact);
    void setFilter(NodeQuery query, bool oddOnly, bool byRack);
    void toggleFold(int line);

    const Line& line(int index) const { return m_lines[static_cast<std::size_t>(index)]; }
    // The node's own line, or else that of its group; -1 when the filter hides it.
    int lineOf(const std::string& node) const;
    // The rail that a cell shows, which for planes is the one that stands out.
    std::optional<std::size_t> railAt(const QModelIndex& index) const;
    // The nodes' own column for -1.
    int columnOf(int rail) const;
    std::size_t hiddenNodes() const { return m_hidden; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void relist();
    void addLines(const std::vector<RailRow>& rows, const std::function<bool(const std::string&)>& admits);
    Reading readingAt(const QModelIndex& index) const;

    AssessmentPtr m_assessment;
    std::shared_ptr<const RailMatrix> m_choices;
    std::optional<RailFact> m_fact;
    NodeQuery m_filter;
    bool m_oddOnly = false;
    bool m_byRack = false;
    std::set<std::string> m_unfolded; // by first node, which outlives a new probe
    std::vector<Line> m_lines;
    std::size_t m_hidden = 0;
};

} // namespace weft::ui
