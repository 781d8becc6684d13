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
    enum Role { StandingRole = Qt::UserRole, FoldRole };
    enum class Fold : std::uint8_t { None, Folded, Unfolded, Member };

    // A group of alike nodes, or one node.
    struct Line {
        const RailRow* row = nullptr;
        const std::string* node = nullptr; // the group's first
        Fold fold = Fold::None;
    };

    using QAbstractTableModel::QAbstractTableModel;

    void setSurvey(SurveyPtr survey);
    const SurveyPtr& survey() const { return m_survey; }
    // With none, each cell shows its own most telling fact.
    void setFact(std::optional<RailFact> fact);
    // `text` is part of a name, or a host range.
    void setFilter(const QString& text, bool oddOnly);
    void toggleFold(int line);

    const Line& line(int index) const { return m_lines[static_cast<std::size_t>(index)]; }
    // The node's own line, or else that of its group; -1 when the filter hides it.
    int lineOf(const std::string& node) const;
    std::size_t hiddenNodes() const { return m_hidden; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void relist();
    Reading readingAt(const QModelIndex& index) const;

    SurveyPtr m_survey;
    std::optional<RailFact> m_fact;
    std::string m_filter;
    bool m_oddOnly = false;
    std::set<std::string> m_unfolded; // by first node, which outlives a new probe
    std::vector<Line> m_lines;
    std::size_t m_hidden = 0;
};

} // namespace weft::ui
