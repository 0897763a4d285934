self.config = JSON.parse("{{ config|escapejs }}");
importScripts("{% static 'js/offline/service-worker.js' %}?release={{ release }}");
