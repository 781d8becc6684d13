#pragma once

#include "collect/Probe.h"
#include "ui/widgets/Parts.h"

#include <QDialog>
#include <QString>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QPushButton;
class QTabBar;
class QToolButton;

namespace weft::ui {

// Asks how to reach the nodes. Its fields are remembered; it never sees a secret.
class ConnectDialog : public QDialog {
public:
    // Again is for the nodes of the open cluster. JobView offers only the ways that see what a job sees.
    enum class Purpose : std::uint8_t { New, NewOrAdd, Again, JobView };

    // `hosts`, if given, replaces those remembered.
    ConnectDialog(QWidget* parent, const QString& hosts, Purpose purpose);

    Result<NodeAccess> plan() const;
    bool addsToCluster() const { return m_purpose == Purpose::Again || m_add->isChecked(); }
    // To save a new cluster under.
    std::string clusterName() const;
    void accept() override;

private:
    struct Field {
        QWidget* row;
        QLineEdit* edit;
        std::vector<Via> applies;
        bool isExtra;
    };

    QLineEdit* addField(const char* name, const QString& label, const QString& hint, std::vector<Via> applies,
                        bool isExtra, QWidget* beside = nullptr);
    void addFileField(const char* name, const QString& label, const QString& hint);
    void addFields();
    void askForJobView();
    Via via() const;
    bool applies(const std::string& name) const;
    // Empty for a field that does not apply.
    std::string text(const char* name) const;
    void focusFirstField();
    void loadHostfile();
    void refresh();

    QTabBar* m_ways;
    Label* m_about;
    QFormLayout* m_form;
    std::map<std::string, Field> m_fields;
    QComboBox* m_client;
    QCheckBox* m_sudo;
    QCheckBox* m_add;
    QToolButton* m_more;
    Label* m_status;
    QPushButton* m_connect;
    Purpose m_purpose;
    QLineEdit* m_name = nullptr;
};

} // namespace weft::ui
