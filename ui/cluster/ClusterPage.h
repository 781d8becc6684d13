#pragma once

#include "ui/cluster/GroupLegend.h"
#include "ui/cluster/NodeDrawer.h"
#include "ui/cluster/RailView.h"
#include "ui/cluster/TileView.h"
#include "ui/session/Page.h"
#include "ui/widgets/FilterField.h"
#include "ui/widgets/Tabs.h"

class QAction;
class QCheckBox;
class QComboBox;
class QMenuBar;
class QSplitter;
class QStackedWidget;

namespace weft::ui {

// How many nodes can take a job, and where the others are: as tiles, or by rail. Without a cluster it is Home.
class ClusterPage : public Page {
public:
    ClusterPage(Session& session, ClusterCommands& commands, WhatIfBar& whatIf);

    void addMenu(QMenuBar& bar) override;
    bool showsFacts() const override { return true; }
    PageFindings findings() const override;
    QLineEdit* filterField() const override { return m_filter; }
    Names desk() const override;
    void restoreDesk(const Names& kept) override;

private:
    QWidget* makeOverview();
    QWidget* makePictures();
    bool showsRails() const;
    void forgetNode();
    void showDomains();
    void showAssessment();
    void showHeadline();
    void showNextStep();
    void showPicture();
    void showGroups();
    void followSelection();
    void choose(const QModelIndex& index);

    ClusterCommands& m_commands;
    WhatIfBar& m_whatIf;
    QAction* m_openNode;
    QAction* m_forget;
    RailModel* m_model;
    QStackedWidget* m_faces;
    Headline* m_headline;
    QPushButton* m_repair;
    QPushButton* m_plan;
    QPushButton* m_planAnyway;
    FilterField* m_filter;
    Tabs* m_viewChoice;
    QCheckBox* m_oddOnly;
    QCheckBox* m_byRack;
    QWidget* m_factChoice = nullptr;
    QComboBox* m_trait = nullptr;
    QWidget* m_traitChoice = nullptr;
    GroupLegend* m_legend = named(new GroupLegend, "groupLegend", tr("What the colours stand for"));
    Label* m_hidden;
    QStackedWidget* m_pictures;
    TileView* m_tiles;
    RailView* m_view;
    TableView* m_domains = named(new TableView, "nvlinkDomains", tr("NVLink domains"));
    QSplitter* m_tables = nullptr;
    NodeDrawer* m_drawer;
    bool m_syncing = false;
    bool m_turning = false; // to the other picture, which may take the focus
};

} // namespace weft::ui
