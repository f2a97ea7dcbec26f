import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    // The tests put their scripts into a page as they are, so those are not modules.
    ignores: ['.ci/**'],
    languageOptions: {
      sourceType: 'script',
      // A profile's frames and focus are not the window's, which no script here uses.
      globals: {...globals.browser, frames: 'off', focus: 'off'},
    },
  },
  {files: ['web/**'], languageOptions: {sourceType: 'module'}},
  {rules: {eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error'}},
];
