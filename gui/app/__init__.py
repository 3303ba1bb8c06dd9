"""The application and its main window: menus, toolbar and bars."""
