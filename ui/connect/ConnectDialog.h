#pragma once

#include "collect/Discovery.h"
#include "ui/connect/ConnectFields.h"
#include "ui/connect/ConnectForm.h"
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

class FoundList;

// Asks how to reach the nodes. It remembers nothing, and never sees a secret.
class ConnectDialog : public QDialog {
public:
    ConnectDialog(QWidget* parent, ConnectForm start);

    Result<ConnectForm> form() const;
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
    void layOut();
    void fill(const NodeAccess& access);
    void take(const Offer& offer);
    Via via() const;
    bool applies(const std::string& name) const;
    ConnectFields typed() const;
    // The way as far as the fields for logging in tell it.
    NodeAccess wayIn() const;
    void focusFirstField();
    void loadHostfile();
    void refresh();

    ConnectForm m_start;
    QTabBar* m_ways;
    Label* m_about;
    QFormLayout* m_form;
    std::map<std::string, Field> m_fields;
    QComboBox* m_client;
    QCheckBox* m_sudo;
    QCheckBox* m_scan;
    QCheckBox* m_add;
    QToolButton* m_more;
    Label* m_status;
    QPushButton* m_connect;
    FoundList* m_found;
    QLineEdit* m_name = nullptr;
};

} // namespace weft::ui
