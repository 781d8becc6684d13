#pragma once

#include "ui/cluster/CellInspector.h"
#include "ui/cluster/RailView.h"
#include "ui/session/Page.h"

#include <QModelIndex>

class QAction;
class QCheckBox;
class QLineEdit;
class QMenuBar;
class QSplitter;
class QStackedWidget;

namespace weft::ui {

// The node-by-rail matrix or, without a cluster, the first screen.
class ClusterPage : public Page {
public:
    ClusterPage(Session& session, ClusterCommands& commands, WhatIfBar& whatIf);

    void addMenu(QMenuBar& bar) override;
    PageFindings findings() const override;
    void reveal(const Finding& finding) override;
    QLineEdit* filterField() const override { return m_filter; }

private:
    QWidget* makeMatrix();
    QWidget* makeTables();
    void showDomains();
    void showAssessment();
    void showHeadline();
    void applyFilter();
    void followSelection();
    void choose(const QModelIndex& index);

    ClusterCommands& m_commands;
    WhatIfBar& m_whatIf;
    QAction* m_openNode;
    RailModel* m_model;
    QStackedWidget* m_faces;
    Headline* m_headline;
    QLineEdit* m_filter;
    QCheckBox* m_oddOnly;
    QCheckBox* m_byRack;
    QWidget* m_factChoice = nullptr;
    Label* m_hidden;
    RailView* m_view;
    TableView* m_domains = named(new TableView, "nvlinkDomains", tr("NVLink domains"));
    QSplitter* m_tables = nullptr;
    CellInspector* m_inspector;
    bool m_syncing = false;
};

} // namespace weft::ui
