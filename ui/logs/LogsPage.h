#pragma once

#include "report/LogTables.h"
#include "tasks/Log.h"
#include "ui/session/Page.h"

class QComboBox;
class QStackedWidget;

namespace weft::ui {

class BandwidthPlot;
class CausesView;
class Headline;
class Label;
class LinesView;
class RunBar;
class StagesBar;
class TableView;
class Tabs;

// A job's output and test results: the first cause, what each rank chose, and the lines behind both.
class LogsPage : public Page {
    Q_OBJECT
public:
    explicit LogsPage(Session& session);

    void addMenu(QMenuBar& bar) override;
    PageFindings findings() const override;
    void reveal(const Finding& finding) override;
    QString topic() const override;
    Badge badge() const override;
    Names desk() const override;
    void restoreDesk(const Names& kept) override;

private:
    // What the log is compared with, in the order of the list.
    enum class Context : std::uint8_t { Nothing, Cluster, CheckedJob, PlannedJob };
    struct Examined {
        std::shared_ptr<const Diagnosis> diagnosis;
        std::vector<RankGroup> groups;
        JobPtr job;
    };

    QWidget* makeReader();
    QWidget* makeTabs();
    void connectViews();
    void chooseFiles();
    void paste();
    void savePlot();
    void open(const std::vector<logs::Source>& sources);
    void read(const std::vector<logs::Source>& sources);
    void take(OpenedLogs opened);
    void showRun(const Names& files);
    void offerContexts();
    void examine();
    void present(Examined examined);
    void showStages();
    void showHeadline();
    void showLogFinding(const LogFinding& logFinding);
    void showPart(std::size_t row);
    void showResult(int row);
    logs::Line lineAt(const Span& where) const;

    std::vector<logs::Source> m_sources; // as they were given
    OpenedLogs m_opened;
    Examined m_examined;
    std::vector<JudgedRun> m_runs;
    bool m_choseContext = false;

    QAction* m_open;
    QAction* m_openFolder;
    QAction* m_paste;
    QAction* m_reload;
    QAction* m_copy;
    QAction* m_savePlot;
    QAction* m_close;
    QStackedWidget* m_states;
    Headline* m_headline;
    QComboBox* m_context;
    Tabs* m_tabs;
    CausesView* m_causes;
    TableView* m_ranks;
    TableView* m_comparison;
    TableView* m_results;
    BandwidthPlot* m_plot;
    Label* m_reading;
    TableView* m_normal;
    TableView* m_notUnderstood;
    LinesView* m_lines;
    RunBar* m_runBar = nullptr;
    StagesBar* m_stages = nullptr;
    Worker m_reader{this};
    Worker m_doctor{this};
};

} // namespace weft::ui
